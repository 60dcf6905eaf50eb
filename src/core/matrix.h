// Storage that the whole core shares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <new>
#include <numeric>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace oddpoint {

using Index = std::size_t;
using Row = std::uint32_t;

constexpr Row kNoRow = std::numeric_limits<Row>::max();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kPi = 3.141592653589793;

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }

// First touching a large buffer page by page can cost more than the work done in it.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] Index bytes) {
#ifdef MADV_HUGEPAGE
  constexpr Index kHugePage = Index{1} << 21U;
  if (bytes < 2 * kHugePage || std::align(kHugePage, kHugePage, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % kHugePage, MADV_HUGEPAGE);
#endif
}

// Aligns to a cache line, and leaves elements unset unless given a value, since clearing a
// buffer that is about to be filled costs a pass over memory.
template <class T>
struct BufferAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  BufferAllocator() = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(Index count) {
    void* memory = ::operator new(count * sizeof(T), kAlignment);
    prefer_huge_pages(memory, count * sizeof(T));
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, Index /*count*/) { ::operator delete(memory, kAlignment); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator& /*other*/) const { return true; }
  bool operator!=(const BufferAllocator& /*other*/) const { return false; }
};

using Buffer = std::vector<double, BufferAllocator<double>>;
using Rows = std::vector<Row, BufferAllocator<Row>>;

inline Rows first_rows(Index count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), Row{0});
  return rows;
}

template <class Test>
Rows rows_where(const Rows& rows, const Test& test) {
  Rows kept(rows.size());
  Index count = 0;
  for (const Row row : rows) {
    kept[count] = row;
    count += test(row) ? 1 : 0;
  }
  kept.resize(count);
  return kept;
}

// A column-major matrix in someone else's memory.
struct MatrixView {
  const double* values = nullptr;
  Index rows = 0;
  Index cols = 0;

  const double* column(Index col) const { return values + col * rows; }
  double operator()(Index row, Index col) const { return values[col * rows + row]; }
};

// Starts loading up to `count` columns, so that they arrive while other work goes on.
inline void prefetch(MatrixView data, Index first, Index count) {
  const Index end = first + count < data.cols ? first + count : data.cols;
  for (Index at = first * data.rows; at < end * data.rows; at += 8)
    __builtin_prefetch(data.values + at, 0, 2);
}

// A column-major matrix that owns its memory.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index cols) : values_(rows * cols), rows_(rows), cols_(cols) {}
  Matrix(Index rows, Index cols, double fill)
      : values_(rows * cols, fill), rows_(rows), cols_(cols) {}

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  double* column(Index col) { return values_.data() + col * rows_; }
  const double* column(Index col) const { return values_.data() + col * rows_; }
  double& operator()(Index row, Index col) { return values_[col * rows_ + row]; }
  double operator()(Index row, Index col) const { return values_[col * rows_ + row]; }
  MatrixView view() const { return {values_.data(), rows_, cols_}; }

 private:
  Buffer values_;
  Index rows_ = 0;
  Index cols_ = 0;
};

inline Matrix take_rows(MatrixView matrix, const Rows& rows) {
  Matrix taken(rows.size(), matrix.cols);
  for (Index col = 0; col < matrix.cols; ++col) {
    for (Index i = 0; i < rows.size(); ++i) taken(i, col) = matrix(rows[i], col);
  }
  return taken;
}

// A matrix read as (value - origin) * factor, column by column, so that rescaling needs no copy.
struct ScaledView {
  MatrixView raw;
  const double* origin = nullptr;
  const double* factor = nullptr;

  Index rows() const { return raw.rows; }
  Index cols() const { return raw.cols; }
  double operator()(Index row, Index col) const {
    return (raw(row, col) - origin[col]) * factor[col];
  }
  // Other rows, read on the same scale.
  ScaledView over(const Matrix& other) const { return {other.view(), origin, factor}; }
};

}  // namespace oddpoint
