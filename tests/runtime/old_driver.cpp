// Stands in for the library of a driver from the time of CUDA 11.4.
extern "C" int cuDriverGetVersion(int* version) {  // NOLINT(readability-identifier-naming)
  *version = 11040;
  return 0;
}
