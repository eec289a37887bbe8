#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace warpsweep {

// A pointer and a length, usable in kernels. cuda::std::span would double a plugin's compile time.
template <class T>
class Span {
 public:
  Span() = default;
  __host__ __device__ Span(T* data, std::size_t size) : data_(data), size_(size) {}
  template <class Mutable>
  __host__ __device__ Span(Span<Mutable> other) : data_(other.data()), size_(other.size()) {}

  __host__ __device__ T* data() const { return data_; }
  __host__ __device__ std::size_t size() const { return size_; }
  __host__ __device__ std::size_t size_bytes() const { return size_ * sizeof(T); }
  __host__ __device__ bool empty() const { return size_ == 0; }
  __host__ __device__ T* begin() const { return data_; }
  __host__ __device__ T* end() const { return data_ + size_; }
  __host__ __device__ T& operator[](std::size_t index) const { return data_[index]; }
  __host__ __device__ Span subspan(std::size_t first, std::size_t count) const {
    return {data_ + first, count};
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace warpsweep
