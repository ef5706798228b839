//===- LanguagesTest.cpp --------------------------------------------------===//

#include "Languages/Languages.h"

#include "gtest/gtest.h"

using namespace jitsight::tool;

TEST(Languages, InlinedFunctionsHaveTheirWrittenNames) {
  EXPECT_EQ(writtenNameOfInlined("push!;"), "push!");
  EXPECT_EQ(writtenNameOfInlined("#sum#278"), "sum");
  EXPECT_EQ(writtenNameOfInlined("#advance##0"),
            "anonymous function in advance");
  EXPECT_EQ(writtenNameOfInlined("db::scan(int)"), "db::scan(int)");
}
