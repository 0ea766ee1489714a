# What the Python and npm packages hold besides their own code. A plain install leaves it out.
function(crowd_install_language_packages loadable_file suffix)
  install(FILES ${loadable_file} DESTINATION . RENAME crowd${suffix}
    COMPONENT bundle EXCLUDE_FROM_ALL)
  install(DIRECTORY sql/recipes DESTINATION . COMPONENT bundle EXCLUDE_FROM_ALL)
  install(FILES LICENSE ${CROWD_NOTICES} DESTINATION . COMPONENT bundle EXCLUDE_FROM_ALL)
endfunction()
