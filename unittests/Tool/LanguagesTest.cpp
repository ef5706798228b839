//===- LanguagesTest.cpp --------------------------------------------------===//

#include "Languages/Languages.h"
#include "Code/SourcePlace.h"

#include "gtest/gtest.h"

using namespace jitsight::tool;

TEST(Languages, OnlyInstalledPackagesAreLibraries) {
  EXPECT_TRUE(isLibraryFile("/u/.julia/packages/Roots/aB3dE/src/find.jl"));
  EXPECT_FALSE(isLibraryFile("/u/.julia/dev/Roots/src/find.jl"));
  EXPECT_FALSE(isLibraryFile("/u/packages/Roots/bench/find.jl"));
  EXPECT_TRUE(isLibraryFile("/u/r/jit/.lines/jitsight_numba.py"));
}

TEST(Languages, JuliasLineMinusOneIsNoLine) {
  EXPECT_EQ(placeAt("none", UINT32_MAX), SourcePlace());
  EXPECT_EQ(placeAt("a.jl", 7), (SourcePlace{"", "a.jl", 7}));
}

TEST(Languages, InlinedFunctionsHaveTheirWrittenNames) {
  EXPECT_EQ(writtenNameOfInlined("push!;"), "push!");
  EXPECT_EQ(writtenNameOfInlined("#sum#278"), "sum");
  EXPECT_EQ(writtenNameOfInlined("#advance##0"),
            "anonymous function in advance");
  EXPECT_EQ(writtenNameOfInlined("db::scan(int)"), "db::scan(int)");
}
