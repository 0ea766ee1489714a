#pragma once

// Marks a function that the loadable file shows to its host.
#ifdef _WIN32
#define CROWD_EXPORT __declspec(dllexport)
#else
#define CROWD_EXPORT __attribute__((visibility("default")))
#endif
