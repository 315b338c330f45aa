// 24 random bits for a column of a row: MurmurHash3's finaliser, with half of the row's seed in
// each round.
WORKINGS_MATHS Words draw_bits(uint64_t seed, Words column) {
  Words x = column + word(static_cast<uint32_t>(seed));
  x = (x ^ ShiftRight<16>(x)) * word(0x85EBCA6B);
  x = x + word(static_cast<uint32_t>(seed >> 32));
  x = (x ^ ShiftRight<13>(x)) * word(0xC2B2AE35);
  return ShiftRight<8>(x ^ ShiftRight<16>(x));
}
