static __global__ void increment(int* value) { ++*value; }

__attribute__((used)) static void launch(int* value) { increment<<<1, 1>>>(value); }
