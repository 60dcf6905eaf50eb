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

// GCC for Windows spills wide vectors with aligned moves, to a stack that is not aligned for them
// (GCC bug 54412). These macros have the assembler write the unaligned moves, which are as fast.
// They apply on Linux too, where tools/lint.R checks that no aligned one is left.
#if defined(ODDPOINT_WIDE_LEVELS) && !defined(__clang__) && !defined(__APPLE__)
#define ODDPOINT_RENAME(from, to) ".macro " from " operands:vararg\n" to " \\operands\n.endm\n"
// clang-format off
__asm__(".ifndef .Lunaligned_moves\n.set .Lunaligned_moves, 1\n"
        ODDPOINT_RENAME("vmovapd", "vmovupd")
        ODDPOINT_RENAME("vmovaps", "vmovups")
        ODDPOINT_RENAME("vmovdqa", "vmovdqu")
        ODDPOINT_RENAME("vmovdqa32", "vmovdqu32")
        ODDPOINT_RENAME("vmovdqa64", "vmovdqu64")
        ".endif");
// clang-format on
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
