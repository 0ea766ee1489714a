"""The SQL tests that .ci/platforms leaves out: on which targets, why, and which.

A test is chosen by a part of its id. On wasm, so is any test that calls harness.run_shell.
"""

WINDOWS, ARM, MUSL, WASM = "windows-x86_64", "linux-aarch64", "musl-x86_64", "wasm"
BRIDGED = {WINDOWS, ARM, MUSL, WASM}
NO_SHELL = "WebAssembly has no sqlite3 shell"
TOO_SLOW = "slow and statistical: left out under qemu, and by --quick"
# Besides those that read a public set, and those that the sanitizers leave out by their mark.
SLOW = [
    "thousands_of_classes",
    "likelihood",
    "named_shapes",
    "test_the_published_form_warns",
    "test_200_votes_arrive",
    "test_update_follows_the_source",
    "test_update_saves_rounds",
    "test_random_gold_outweighs",
    "summeval",
]

SKIPS = [
    (
        BRIDGED | {"linux-x86_64"},
        "checks the build for this machine, not the target's file",
        ["test_the_demo", "test_the_file_exports"],
    ),
    (BRIDGED, "loads the file into Python itself", ["test_a_second_copy_of_sqlite"]),
    (BRIDGED, "the bridge has no backup call", ["test_model_safety.py::test_backup"]),
    (BRIDGED, "needs locks between processes on the target", ["test_four_processes"]),
    (BRIDGED, "would kill the bridge, not the writer behind it", ["test_a_process_killed"]),
    (
        {WINDOWS, ARM},
        "Wine and qemu do not start under a cap of 200 MB of addresses",
        ["test_running_out_of_memory", "test_threads_that_cannot_start"],
    ),
    ({WINDOWS}, "needs a POSIX terminal and signal", ["test_ctrl_c_in_the_shell"]),
    ({WINDOWS}, "follows the cure that the message offers to other systems", ["bare CR"]),
    ({WASM}, "WebAssembly starts no threads", ["test_threads_that_cannot_start"]),
    ({WASM}, NO_SHELL, ["test_ctrl_c_in_the_shell", "test_dump_and_restore"]),
    ({WASM}, "the host's files have no shared memory, which WAL needs", ["[wal-"]),
]


def reason_to_skip(test, target, quick):
    for targets, reason, parts in SKIPS:
        if target in targets and any(part in test.nodeid for part in parts):
            return reason
    # The limits are where platforms differ most, and only qemu is too slow for them.
    marked = test.get_closest_marker("release_build") and (
        target == ARM or "test_limits.py" not in test.nodeid
    )
    return TOO_SLOW if quick and (marked or any(part in test.nodeid for part in SLOW)) else None
