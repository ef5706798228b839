//===- UnwindSlotsTest.cpp - Addresses for unwind tables ------------------===//

#include "Output/UnwindSlots.h"

#include "gtest/gtest.h"

#include <sys/mman.h>

using namespace jitsight;

namespace {

constexpr uint64_t MiB = 1 << 20;

uint64_t addressWithRoomBelow() {
  constexpr uint64_t Room = 4096 * MiB;
  void *Start = mmap(nullptr, Room, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  EXPECT_EQ(munmap(Start, Room), 0);
  return reinterpret_cast<uint64_t>(Start) + Room;
}

TEST(UnwindSlots, NearbyCodeSharesOneReservation) {
  UnwindSlots Slots;
  uint64_t Top = addressWithRoomBelow(), First = Slots.take(Top, 64);
  ASSERT_NE(First, 0U);
  for (uint64_t I = 1; I < 1000; ++I)
    ASSERT_EQ(Slots.take(Top - I * 4096, 64), First + I * 64);
}

TEST(UnwindSlots, DistantCodeGetsASlotWithinReach) {
  UnwindSlots Slots;
  uint64_t Top = addressWithRoomBelow();
  for (uint64_t Code : {Top - 150 * MiB, Top}) {
    uint64_t Slot = Slots.take(Code, 64);
    EXPECT_LT(Slot, Code);
    EXPECT_LT(Code - Slot, 2048 * MiB);
  }
}

} // namespace
