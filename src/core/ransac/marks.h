// A set of rows, one bit each.
#pragma once

#include "core/columns/tiles.h"

namespace oddpoint::ransac {

using Marks = std::vector<std::uint32_t>;

inline bool is_marked(const Marks& marks, Index row) {
  return (marks[row / kTileRows] >> (row % kTileRows) & 1U) != 0;
}

inline void flip_mark(Marks& marks, Index row) {
  marks[row / kTileRows] ^= 1U << (row % kTileRows);
}

inline Marks mark_all(Index rows) {
  Marks marks(ceil_div(rows, kTileRows), ~0U);
  if (rows % kTileRows != 0) marks.back() >>= kTileRows - rows % kTileRows;
  return marks;
}

inline Marks without(Marks marks, const Marks& dropped) {
  for (Index word = 0; word < marks.size(); ++word) marks[word] &= ~dropped[word];
  return marks;
}

inline Index count_shared(const Marks& one, const Marks& other) {
  Index count = 0;
  for (Index word = 0; word < one.size(); ++word)
    count += static_cast<Index>(__builtin_popcount(one[word] & other[word]));
  return count;
}

inline Index count_marked(const Marks& marks) { return count_shared(marks, marks); }

template <class Use>
void for_each_marked(const Marks& marks, const Use& use) {
  for (Index word = 0; word < marks.size(); ++word) {
    for (std::uint32_t bits = marks[word]; bits != 0; bits &= bits - 1)
      use(word * kTileRows + static_cast<Index>(__builtin_ctz(bits)));
  }
}

inline Rows marked_rows(const Marks& marks) {
  Rows rows;
  for_each_marked(marks, [&](Index row) { rows.push_back(static_cast<Row>(row)); });
  return rows;
}

}  // namespace oddpoint::ransac
