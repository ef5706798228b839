//===- EpiloguesTest.cpp - Tests of Object/Epilogues.h --------------------===//

#include "Object/Epilogues.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace jitsight;

static std::string withRestoredRBP(StringRef Hex) {
  SmallVector<char, 0> Out = {'x'};
  appendWithRestoredRBP(Out, arrayRefFromStringRef(fromHex(Hex)));
  return toHex(StringRef(Out.data() + 1, Out.size() - 1));
}

TEST(Epilogues, RestoresAndSavesAgain) {
  // Two returns, of which the second is 0x0C bytes after the first.
  EXPECT_EQ(withRestoredRBP("410E108602430D06500C0708410C0610020C0C0708"),
            "410E108602430D06500C0708C6410C06108602020C0C0708C6");
}

TEST(Epilogues, LeavesOtherProgramsAlone) {
  for (StringRef Program : {
           "", "410E10500E08",   // No %rbp.
           "8603500C0708",       // It is not a frame pointer.
           "8602040C070800",     // The bytes are an operand.
           "86020A500C0708410B", // GCC remembers the state.
           "8602500C0708410E10", // The frame returns in another way.
           "8602500C0708410C86"  // Cut off.
       })
    EXPECT_EQ(withRestoredRBP(Program), Program);
}
