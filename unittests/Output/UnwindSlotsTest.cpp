//===- UnwindSlotsTest.cpp - Addresses for unwind tables ------------------===//

#include "Output/UnwindSlots.h"

#include "gtest/gtest.h"

#include <sys/mman.h>

using namespace jitsight;

namespace {

constexpr uint64_t MiB = 1 << 20;

/// Where the kernel would put a JIT's memory.
uint64_t codeAddress() {
  static void *Page =
      mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return reinterpret_cast<uint64_t>(Page);
}

TEST(UnwindSlots, NearbyCodeSharesOneReservation) {
  UnwindSlots Slots;
  uint64_t First = Slots.take(codeAddress(), 64);
  ASSERT_NE(First, 0U);
  for (uint64_t I = 1; I < 1000; ++I)
    ASSERT_EQ(Slots.take(codeAddress() - I * 4096, 64), First + I * 64);
}

TEST(UnwindSlots, DistantCodeGetsASlotWithinReach) {
  UnwindSlots Slots;
  for (uint64_t Code : {codeAddress() - 150 * MiB, codeAddress()}) {
    uint64_t Slot = Slots.take(Code, 64);
    EXPECT_LT(Slot, Code);
    EXPECT_LT(Code - Slot, 2048 * MiB);
  }
}

} // namespace
