// Elementary functions on vectors. Included once per instruction level.

// Horner's rule on several vectors side by side.
template <Index Count, Index Terms>
ODDPOINT_INLINE void polynomial(const double (&coefficients)[Terms], Vec (&x)[Count]) {
  Vec value[Count];
  ODDPOINT_UNROLL
  for (Index i = 0; i < Count; ++i) value[i] = splat(coefficients[Terms - 1]);
  ODDPOINT_UNROLL
  for (Index term = Terms - 1; term > 0; --term) {
    ODDPOINT_UNROLL
    for (Index i = 0; i < Count; ++i) value[i] = value[i] * x[i] + coefficients[term - 1];
  }
  ODDPOINT_UNROLL
  for (Index i = 0; i < Count; ++i) x[i] = value[i];
}

#ifdef ODDPOINT_HAS_LOOKUP
// Chebyshev interpolants of 2^x on [-1/32, 1/32], with relative errors of 5e-15 and 1.2e-9.
constexpr double kExp2Fine[] = {1.0000000000000044,  0.6931471805599457,   0.2402265068764689,
                                0.05550410865664047, 0.009618354747240454, 0.001333378160158699};
constexpr double kExp2Coarse[] = {0.9999999988534117, 0.6931471804009951, 0.2402358997918452,
                                  0.055505410782830215};
// 2^(j / 16)
constexpr double kSixteenths[] = {1.0,
                                  1.0442737824274138,
                                  1.0905077326652577,
                                  1.1387886347566916,
                                  1.189207115002721,
                                  1.241857812073484,
                                  1.2968395546510096,
                                  1.3542555469368927,
                                  1.4142135623730951,
                                  1.4768261459394993,
                                  1.5422108254079407,
                                  1.6104903319492543,
                                  1.681792830507429,
                                  1.7562521603732995,
                                  1.8340080864093424,
                                  1.9152065613971474};
#else
// Chebyshev interpolants of 2^x on [-1/2, 1/2], with relative errors of 4e-16 and 2.6e-9.
constexpr double kExp2Fine[] = {1.0,
                                0.69314718055995,
                                0.24022650695910097,
                                0.05550410866444769,
                                0.009618129107606918,
                                0.0013333558230169647,
                                0.000154035304417601,
                                1.5252657257598665e-05,
                                1.3215442559136797e-06,
                                1.0208690770043778e-07,
                                7.072592577762261e-09};
constexpr double kExp2Coarse[] = {1.0,
                                  0.6931472067028326,
                                  0.24022650922288757,
                                  0.05550327226670302,
                                  0.009618056678524594,
                                  0.0013400428177615927,
                                  0.00015461444698582682};
#endif
constexpr double kLog2E = 1.4426950408889634;

// 2^x for x up to 1000. It levels off at 2^-900, which keeps slow subnormals out of the sums.
// Where one instruction can pick from sixteen values, a table halves the polynomial.
template <bool Coarse, Index Count>
ODDPOINT_INLINE void exp2(Vec (&x)[Count]) {
  // Adding this rounds x to a whole step, and leaves the number of steps in the low bits.
#ifdef ODDPOINT_HAS_LOOKUP
  constexpr double kRounder = 0x1.8p48;
#else
  constexpr double kRounder = 0x1.8p52;
#endif
  Bits steps[Count];
  ODDPOINT_UNROLL
  for (Index i = 0; i < Count; ++i) {
    const Vec bounded = max(x[i], splat(-900));
    const Vec rounded = bounded + kRounder;
    steps[i] = bits_of(rounded);
    x[i] = bounded - (rounded - kRounder);
  }
  if constexpr (Coarse) {
    polynomial(kExp2Coarse, x);
  } else {
    polynomial(kExp2Fine, x);
  }
  ODDPOINT_UNROLL
  for (Index i = 0; i < Count; ++i) {
#ifdef ODDPOINT_HAS_LOOKUP
    x[i] *= from_bits(bits_of(lookup(kSixteenths, steps[i])) + (steps[i] >> 4U << 52U));
#else
    x[i] = from_bits(bits_of(x[i]) + (steps[i] << 52U));
#endif
  }
}

// log2 of a positive number, from the series for atanh; 0 gives -1023.
ODDPOINT_INLINE Vec log2(Vec x) {
  constexpr double kSeries[] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7,  1.0 / 9,
                                1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17, 1.0 / 19};
  const Bits one = bits_of(splat(1));
  const Bits exponent = (bits_of(x) + (one - bits_of(splat(0.7071067811865476)))) >> 52U;
  const Vec mantissa = from_bits(bits_of(x) + one - (exponent << 52U));
  const Vec ratio = (mantissa - 1.0) / (mantissa + 1.0);
  Vec series[1] = {ratio * ratio};
  polynomial(kSeries, series);
  return (to_double(exponent) - 1023.0) + (2 * kLog2E) * ratio * series[0];
}

// x^power for x >= 0, capped at 2^1000.
ODDPOINT_INLINE Vec pow(Vec x, double power) {
  Vec result[1] = {min(log2(x) * power, splat(1000))};
  exp2<false>(result);
  return x > 0.0 ? result[0] : Vec{};
}
