// Compiled for the oldest x86-64 and run before any other constructor, so that a processor without
// the build's instructions gets a message instead of SIGILL. It must not call inline library code.
#include <cstdio>
#include <cstdlib>

extern "C" __attribute__((constructor(101))) void keel_check_processor() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  const bool has_v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi2");
  const bool has_v4 = has_v3 && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  const int found = has_v4 ? 4 : has_v3 ? 3 : 2;
  constexpr char level[] = KEEL_CPU_LEVEL;
  const int needed = level[sizeof(level) - 2] - '0';
  if (found < needed) {
    std::fprintf(stderr,
                 "keel: error: this build uses the instructions of %s, and this processor has only "
                 "those of x86-64-v%d\n  Rebuild with -DKEEL_CPU_LEVEL=x86-64-v%d.\n",
                 level, found, found);
    std::_Exit(3);
  }
#endif
}
