// Heat spreads through a square plate, whose edges keep their temperature. It is written as a first draft
// would be, with a block that is too small and a division by a double, for `warpsweep record` to improve.
#include <cstdio>

// NOLINTBEGIN(bugprone-narrowing-conversions)
__global__ void heat_spots(float* plate, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side) plate[y * side + x] = 20 + (x * y % 81);
}

__global__ void diffuse(const float* before, float* after, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  const int i = y * side + x;
  const float around = before[i - 1] + before[i + 1] + before[i - side] + before[i + side];
  after[i] = (before[i] + around) / 5.0;
}
// NOLINTEND(bugprone-narrowing-conversions)

int main() {
  const int side = 4096;
  const dim3 block(8, 8), grid((side + block.x - 1) / block.x, (side + block.y - 1) / block.y);
  float* plates[2];
  for (float*& plate : plates) {
    cudaMalloc(&plate, sizeof(float) * side * side);
    heat_spots<<<grid, block>>>(plate, side);
  }
  for (int step = 0; step < 200; ++step)
    diffuse<<<grid, block>>>(plates[step % 2], plates[1 - step % 2], side);
  float middle = 0;
  cudaMemcpy(&middle, plates[0] + side * (side + 1) / 2, sizeof(float), cudaMemcpyDeviceToHost);
  std::printf("the middle is at %.2f degrees\n", middle);
}
