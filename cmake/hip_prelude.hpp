// Included before every HIP source. Clang 15's device pass, which Debian 12's hipcc runs, can crash
// on `__alignof__(member)` in libstdc++'s map and list nodes. alignof gives the same value.
#pragma once

#if __clang_major__ < 16 && __has_include(<ext/aligned_buffer.h>)
#pragma clang system_header
#include <type_traits>
#define __alignof__(member) alignof(_Tp)
#include <ext/aligned_buffer.h>
#undef __alignof__
#endif
