#include "core/columns/order_statistics.h"

#include <algorithm>
#include <array>

#include "core/columns/kernels.h"

namespace oddpoint {
namespace {

struct Entry {
  double value;
  Row position;
  bool operator<(const Entry& other) const { return value < other.value; }
};

constexpr Index kFewEntries = 24;

// Puts the entries with ranks[first..last) in their sorted places.
void select(std::vector<Entry>& entries, Index begin, Index end, const std::vector<Index>& ranks,
            Index first, Index last) {
  if (first == last || end - begin < 2) return;
  if (end - begin <= kFewEntries) return std::sort(entries.data() + begin, entries.data() + end);
  const Index middle = (first + last) / 2;
  const Index rank = std::clamp(ranks[middle], begin, end - 1);
  std::nth_element(entries.data() + begin, entries.data() + rank, entries.data() + end);
  select(entries, begin, rank, ranks, first, middle);
  select(entries, rank + 1, end, ranks, middle + 1, last);
}

// Each value's bin. The bins are equal over the range of a few probes, and the end bins take
// whatever lies beyond.
Rows find_bins(const double* values, Index count, Index bins) {
  std::array<double, 32> probes{};
  for (Index i = 0; i < probes.size(); ++i) probes[i] = values[i * count / probes.size()];
  std::sort(probes.begin(), probes.end());
  const double width = probes[30] - probes[1];
  const bool has_width = width > 1e-290 && width < 1e290;
  const auto last = static_cast<double>(bins - 1);
  Rows found(round_up(count, simd::kGroup));
  columns::kernels().to_bins(values, count, has_width ? probes[1] - width / 2 : 0,
                             has_width ? last / (2 * width) : 1, last, found.data());
  return found;
}

// Keeps only the values in bins that hold a wanted rank, and renumbers the ranks among them. The
// entries come bin by bin, so each rank is then found within its own bin.
std::vector<Entry> select_by_bins(const double* values, Index count, std::vector<Index>& ranks) {
  // Many ranks get finer bins, which leaves less to sort.
  const Index bins =
      ranks.size() > 8 ? std::min<Index>(count, 65536) : std::min<Index>(count / 4, 4096);
  const Rows bin_of = find_bins(values, count, bins);
  std::vector<Row> next(bins);  // a bin's size, and then where its next entry goes
  for (Index i = 0; i < count; ++i) ++next[bin_of[i]];

  struct Wanted {
    Index begin, end, first_rank, last_rank;
  };
  std::vector<Wanted> wanted;
  Index before = 0;
  Index kept = 0;
  Index rank = 0;
  for (Row& place : next) {
    const Index size = std::exchange(place, kNoRow);
    const Index first_rank = rank;
    for (; rank < ranks.size() && ranks[rank] < before + size; ++rank) ranks[rank] -= before - kept;
    before += size;
    if (rank == first_rank) continue;
    wanted.push_back({kept, kept + size, first_rank, rank});
    place = static_cast<Row>(std::exchange(kept, kept + size));
  }

  std::vector<Entry> entries(kept);
  for (Row i = 0; i < count; ++i) {
    Row& place = next[bin_of[i]];
    if (place != kNoRow) entries[place++] = {values[i], i};
  }
  for (const Wanted& bin : wanted)
    select(entries, bin.begin, bin.end, ranks, bin.first_rank, bin.last_rank);
  return entries;
}

}  // namespace

Rows positions_at_ranks(const double* values, Index count, const std::vector<Index>& ranks) {
  std::vector<Index> local = ranks;
  std::vector<Entry> entries;
  if (count >= 200) {
    entries = select_by_bins(values, count, local);
  } else {
    entries.resize(count);
    for (Row i = 0; i < count; ++i) entries[i] = {values[i], i};
    select(entries, 0, count, local, 0, local.size());
  }
  Rows positions(ranks.size());
  for (Index i = 0; i < ranks.size(); ++i) positions[i] = entries[local[i]].position;
  return positions;
}

Rows sorted_positions(const double* values, Index count) {
  std::vector<Index> ranks(count);
  std::iota(ranks.begin(), ranks.end(), Index{0});
  return positions_at_ranks(values, count, ranks);
}

std::vector<double> quantiles(const double* values, Index count,
                              const std::vector<double>& probabilities, Index skipped) {
  const auto place = [&](double probability) {
    return static_cast<double>(skipped) + probability * static_cast<double>(count - skipped - 1);
  };
  std::vector<Index> ranks;
  for (const double probability : probabilities) {
    const auto below = static_cast<Index>(place(probability));
    ranks.push_back(below);
    ranks.push_back(std::min(below + 1, count - 1));
  }
  std::sort(ranks.begin(), ranks.end());
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  const Rows positions = positions_at_ranks(values, count, ranks);

  std::vector<double> result;
  for (const double probability : probabilities) {
    const auto below = static_cast<Index>(place(probability));
    const double share = place(probability) - static_cast<double>(below);
    const auto at =
        static_cast<Index>(std::lower_bound(ranks.begin(), ranks.end(), below) - ranks.begin());
    const double low = values[positions[at]];
    result.push_back(share == 0 ? low : low + share * (values[positions[at + 1]] - low));
  }
  return result;
}

}  // namespace oddpoint
