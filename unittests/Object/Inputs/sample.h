static inline __attribute__((always_inline)) unsigned mix(unsigned X) {
  X ^= X >> 11;
  return X * 2654435761u;
}
