//===- GDBOutputTest.cpp --------------------------------------------------===//

#include "Output/Context.h"
#include "Output/GDBList.h"

#include "gtest/gtest.h"

using namespace llvm;
using namespace jitsight;

/// Without the anchor.
static size_t countEntries(const GDBDescriptor &Descriptor) {
  size_t Count = 0;
  for (const GDBEntry *E = Descriptor.First->Next; E; E = E->Next)
    ++Count;
  return Count;
}

TEST(GDBOutput, KeepsAnObjectThatLiesBetweenAnothersFunctions) {
  Settings Options;
  Registry Live;
  Lifecycle Process;
  Warnings Warn;
  OutputContext Context(Options, Live, Process, Warn);
  GDBDescriptor Descriptor = {1, GDBDescriptor::None, nullptr, nullptr};
  std::unique_ptr<Output> GDB = createGDBOutput(Context);
  GDB->syncDebugger({&Descriptor, [] {}});

  const uint8_t Memory[96] = {};
  auto Start = reinterpret_cast<uintptr_t>(Memory);
  CodeObject Inner, Outer;
  Inner.Functions = {{"b", "b", Start + 32, 16}};
  Outer.Functions = {{"a", "a", Start, 16}, {"c", "c", Start + 64, 16}};
  Commit First{Inner, 1}, Second{Outer, 2};
  cantFail(GDB->add(First));
  cantFail(GDB->add(Second));
  EXPECT_EQ(countEntries(Descriptor), 2u);
  cantFail(GDB->remove(Second));
  EXPECT_EQ(countEntries(Descriptor), 1u);
}
