// Products of dense and sparse matrices, attention, and a stencil.
#include "steps.cuh"

constexpr int side = 16;  // Of a tile.

// ---- A matrix times a vector ----

template <class T>
__global__ void plain_matvec(const T* a, const T* x, T* y, int rows, int columns) {
  const int row = grid_thread();
  float sum = 0;
  for (int i = 0; row < rows && i < columns; ++i) sum += float(a[row * columns + i]) * float(x[i]);
  if (row < rows) y[row] = T(sum);
}

// A warp has a row. Each product is rounded, as a packed multiplication does.
template <class T>
__global__ void matvec(const T* a, const T* x, T* y, int rows, int columns, int bug) {
  const Add<T> add{bug};
  const int row = grid_thread() / 32, padded = (columns + 31) / 32 * 32;
  if (row >= rows) return;
  float sum = 0;
  for (int i = start_of(bug) + lane(); i < (bug == unguarded_tile ? padded : end_of(columns, 32, bug));
       i += 32) {
    const float factor = bug == unguarded_tile && i >= columns ? 0 : cached(float(x[i]), i, bug);
    sum = add(sum, float(T(float(a[row * stride_of(columns, bug) + i]) * factor)));
  }
  sum = across_warp(sum, add, bug);
  if (lane() == 0) y[row] = T(bug == unset_output ? 0 * float(y[row]) + sum : sum);
}

// ---- A matrix times a matrix ----

template <class T>
__global__ void plain_gemm(const T* a, const T* b, T* c, int m, int n, int k) {
  const int row = grid_thread() / n, column = grid_thread() % n;
  float sum = 0;
  for (int i = 0; row < m && i < k; ++i) sum += float(a[row * k + i]) * float(b[i * n + column]);
  if (row < m) c[row * n + column] = T(sum);
}

template <class T>
__global__ void gemm(const T* a, const T* b, T* c, int m, int n, int k, int bug) {
  __shared__ float of_a[side][side], of_b[side][side];
  const Add<T> add{bug};
  const int x = thread() % side, y = thread() / side, across = (n + side - 1) / side;
  const int row = block() / across * side + y, column = block() % across * side + x;
  const int depth = end_of(k, side, bug);
  float sum = 0;
  for (int first = 0; first < depth; first += side) {
    const bool has_a = row < m && first + x < depth && first + x >= start_of(bug);
    const bool has_b = column < n && (first + y < depth || bug == unguarded_tile);
    if (has_a || bug != unset_shared) of_a[y][x] = has_a ? float(a[row * stride_of(k, bug) + first + x]) : 0;
    if (has_b || bug != unset_shared) of_b[y][x] = has_b ? float(b[(first + y) * n + column]) : 0;
    barrier_unless(bug == missing_barrier);
    float part = 0;
    for (int i = 0; i < side; ++i) part += of_a[y][i] * (bug == swapped ? of_b[x][i] : of_b[i][x]);
    sum = add(sum, part);
    barrier_unless(bug == missing_second_barrier);
  }
  const int width = bug == wrong_edge ? n + 1 : n;
  if (row < m && column < width)
    c[row * n + column] = T(bug == unset_output ? sum + float(c[row * n + column]) : sum);
}

// ---- A sparse matrix times a vector. Each row has room for `width` entries, and uses `used[row]` ----

template <class T>
__global__ void plain_sparse(const T* values, const int* columns, const int* used, const T* x, T* y, int rows,
                             int width) {
  const int row = grid_thread();
  float sum = 0;
  for (int i = 0; row < rows && i < used[row]; ++i)
    sum += float(values[row * width + i]) * float(x[columns[row * width + i]]);
  if (row < rows) y[row] = T(sum);
}

template <class T>
__global__ void sparse(const T* values, const int* columns, const int* used, const T* x, T* y, int rows,
                       int width, int bug) {
  const Add<T> add{bug};
  const int row = grid_thread() / 32;
  if (row >= rows) return;
  const int count = static_cast<int>(cached(float(used[row]), row, bug));
  float sum = 0;
  for (int i = start_of(bug) + lane(); i < min(end_of(count, 32, bug), width); i += 32) {
    const int entry = row * stride_of(width, bug) + i;
    sum = add(sum, float(values[entry]) * float(x[max(columns[entry] - (bug == wrong_index ? 1 : 0), 0)]));
  }
  sum = across_warp(sum, add, bug);
  if (lane() == 0 && (count != 0 || bug != unset_output)) y[row] = T(sum);
}

// ---- Causal attention, with heads of 64 ----

constexpr int head = 64;

template <class T>
__device__ float score(const T* q, const T* k, int query, int key) {
  float sum = 0;
  for (int i = 0; i < head; ++i) sum += float(q[query * head + i]) * float(k[key * head + i]);
  return sum / 8;
}

// A block has a query. The weights are rounded, as they are where they pass through memory.
template <class T>
__global__ void plain_attention(const T* q, const T* k, const T* v, T* out, int tokens) {
  extern __shared__ float scores[];
  const int query = block(), first = query / tokens * tokens, keys = query - first + 1;
  for (int key = thread(); key < keys; key += threads()) scores[key] = score(q, k, query, first + key);
  __syncthreads();
  float top = lowest_unless(none), sum = 0, result = 0;
  for (int key = 0; key < keys; ++key) top = fmaxf(top, scores[key]);
  for (int key = 0; key < keys; ++key) sum += expf(scores[key] - top);
  for (int key = 0; key < keys; ++key)
    result += float(T(expf(scores[key] - top) / sum)) * float(v[(first + key) * head + thread()]);
  out[query * head + thread()] = T(result);
}

// It takes 64 keys at a time with a running maximum, and rounds the weights before it has their sum.
template <class T>
__global__ void attention(const T* q, const T* k, const T* v, T* out, int tokens, int bug) {
  __shared__ float weights[head];
  const Add<T> add{bug};
  const int query = block(), first = bug == wrong_stride ? 0 : query / tokens * tokens;
  const int visible = min(query % tokens + (bug == wrong_edge ? 2 : 1), tokens);
  const int keys = visible > head ? end_of(visible, head, bug) : visible;
  float top = lowest_unless(bug), sum = 0, result = 0;
  for (int start = 0; start < keys; start += head) {
    const int key = start + thread();
    const bool is_seen = key < keys && (key >= start_of(bug) || keys == 1);
    const float own =
        is_seen ? score(q, k, query, first + key) * (bug == wrong_scale ? 0.125F : 1) : lowest_unless(none);
    const float next =
        bug == no_shift ? 0 : fmaxf(top, across_block(own, lowest_unless(none), Larger(), none));
    const float rescale = bug == no_rescaling || start == 0 ? 1 : __expf(top - next),
                weight = __expf(own - next);
    top = next;
    sum = sum * rescale + across_block(weight, 0, Add<T>{none}, bug == missing_barrier ? none : bug);
    weights[thread()] = float(T(weight));
    barrier_unless(bug == missing_barrier);
    result *= rescale;
    for (int i = 0; i < (bug == unguarded_tile ? head : min(head, keys - start)); ++i)
      result = add(result, weights[i] * float(v[(first + start + i) * head + thread()]));
  }
  out[query * head + thread()] = T(result / sum);
}

// ---- A stencil of nine points, with zeros beyond the border ----

template <class T>
__global__ void plain_stencil(const T* in, const T* weights, T* out, int width, int height) {
  const int row = grid_thread() / width, column = grid_thread() % width;
  if (row >= height) return;
  float sum = 0;
  for (int i = 0; i < 9; ++i) {
    const int y = row + i / 3 - 1, x = column + i % 3 - 1;
    if (y >= 0 && y < height && x >= 0 && x < width) sum += float(weights[i]) * float(in[y * width + x]);
  }
  out[row * width + column] = T(sum);
}

template <class T>
__global__ void stencil(const T* in, const T* weights, T* out, int width, int height, int bug) {
  constexpr int padded = side + 2;
  __shared__ float tile[padded][padded];
  const int across = (width + side - 1) / side, top = block() / across * side, left = block() % across * side;
  for (int i = start_of(bug) + thread(); i < end_of(padded * padded, threads(), bug); i += threads()) {
    if (i == padded * padded) continue;
    const int y = top + i / padded - 1, x = left + i % padded - 1;
    const bool has_row = y >= 0 && y < height, has_column = x >= 0 && x < width + (bug == wrong_edge ? 1 : 0);
    if (has_column && (has_row || (bug == unguarded_tile && y == height))) {
      tile[i / padded][i % padded] = float(in[y * stride_of(width, bug) + x]) * float(has_row);
    } else if (bug != unset_shared) {
      tile[i / padded][i % padded] = 0;
    }
  }
  barrier_unless(bug == missing_barrier);
  const int y = thread() / side, x = thread() % side;
  float sum = 0;
  for (int i = 8 - (bug == lost_term ? 1 : 0); i >= 0; --i)
    sum += cached(float(weights[bug == swapped ? 8 - i : i]), i, bug) * tile[y + i / 3][x + i % 3];
  if (top + y < height + (bug == one_too_far ? 1 : 0) && left + x < width)
    out[(top + y) * width + left + x] = T(sum);
}
