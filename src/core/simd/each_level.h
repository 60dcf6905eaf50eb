// Compiles a table of kernels once for each instruction level, and defines kernels() to pick one.
//
// A folder's kernels.cpp includes this last. It first declares `Kernels` in a namespace, and names
// that namespace as ODDPOINT_OWNER and a file that defines `kTable` as ODDPOINT_TABLE.

#include <array>
#include <type_traits>

#include "core/simd/levels.h"

#ifdef ODDPOINT_WIDE_LEVELS
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace oddpoint::ODDPOINT_OWNER {

using simd::kGroup;

namespace baseline {
#include "core/simd/baseline.h"
// The kernels, which build on that.
#include ODDPOINT_TABLE
#undef ODDPOINT_TARGET
}  // namespace baseline

#ifdef ODDPOINT_WIDE_LEVELS
namespace avx2 {
#include "core/simd/avx2.h"
// The kernels again.
#include ODDPOINT_TABLE
#undef ODDPOINT_TARGET
}  // namespace avx2

namespace avx512 {
#include "core/simd/avx512.h"
// And again.
#include ODDPOINT_TABLE
}  // namespace avx512
#endif

// NOLINTNEXTLINE(misc-definitions-in-headers): each owner has its own
const Kernels& kernels() {
#ifdef ODDPOINT_WIDE_LEVELS
  const simd::Level level = simd::current_level();
  if (level == simd::Level::kAvx512) return avx512::kTable;
  if (level == simd::Level::kAvx2) return avx2::kTable;
#endif
  return baseline::kTable;
}

}  // namespace oddpoint::ODDPOINT_OWNER
