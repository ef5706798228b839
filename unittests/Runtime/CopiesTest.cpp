//===- CopiesTest.cpp - Beside a copy of another release ------------------===//

#include "API/Support.h"

#include "Format/Wire.h"
#include "Runtime/Instance.h"
#include "Runtime/Runtime.h"
#include "Support/Bytes.h"

using namespace llvm;
using namespace jitsight;
using namespace jitsight::runtime;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class CopiesTest : public test::APITest {
protected:
  static constexpr uint64_t CodeSize = 16;

  /// The function "old" at Code, spelled out as release 0.2 encodes it.
  SmallVector<char, 0> inVersion1() const {
    SmallVector<char, 0> Out;
    auto Numbers = [&](std::initializer_list<uint64_t> Values) {
      for (uint64_t Value : Values)
        appendValue(Out, Value);
    };
    auto Strings = [&](std::initializer_list<StringRef> Values) {
      for (StringRef Value : Values) {
        Numbers({Value.size()});
        Out.append(Value.begin(), Value.end());
      }
    };
    Strings({"object", "O1", "", ""});
    Numbers({0, 0, 0, 0, /*Functions=*/1});
    Strings({"old", "old"});
    Numbers({address()});
    appendValue(Out, uint32_t(CodeSize));
    Out.push_back(/*IsStub=*/0);
    Numbers({0, 0, 0, 0, 0}); // No details.
    Out.push_back(/*Raw=*/2);
    appendValue(Out, HostMachine);
    Numbers({/*Codegen=*/0, /*Link=*/5});
    Strings({"why"});
    Numbers({0, 0, 0, /*Debug=*/0, /*Bytes=*/0});
    return Out;
  }

  /// Hands the owner \p Bytes as another copy does, and returns what it knows
  /// then.
  std::string nameAfterAdding(ArrayRef<char> Bytes) {
    auto Encode = [](const void *Object, Callback<Text> Result) {
      auto *Encoded = static_cast<const ArrayRef<char> *>(Object);
      Result(StringRef(Encoded->data(), Encoded->size()));
    };
    table().Add(address(), nullptr, {&Bytes, Encode});
    std::string Name = test::nameAt(Code);
    table().Remove(address());
    return Name;
  }

  uint64_t address() const { return reinterpret_cast<uintptr_t>(Code); }

  uint8_t Code[CodeSize] = {};
};

TEST_F(CopiesTest, AnObjectOfTheLastReleaseIsRecorded) {
  EXPECT_EQ(nameAfterAdding(inVersion1()), "O1: old");
}

TEST_F(CopiesTest, TheLastReleaseFindsItsFieldsInOurs) {
  SmallVector<char, 0> Old = inVersion1(), New;
  CodeObject Object;
  ASSERT_EQ(toString(decode({Old.data(), Old.size()}, Destination::OtherCopy,
                            Object)),
            "");
  encode(Object, Destination::OtherCopy, New);
  EXPECT_EQ(ArrayRef(New).take_front(Old.size()), ArrayRef(Old));
}

TEST_F(CopiesTest, ALaterReleaseIsReadIfItAllowsThatAndWarnedOfIfNot) {
  SmallVector<char, 0> Bytes = inVersion1();
  appendValue(Bytes, uint64_t(42)); // A field of the future.
  appendValue(Bytes, WireTrailer{9, 2});
  EXPECT_EQ(nameAfterAdding(Bytes), "O1: old");

  storeValue(Bytes, Bytes.size() - sizeof(WireTrailer), WireTrailer{9, 3});
  EXPECT_EQ(nameAfterAdding(Bytes), "");
  EXPECT_THAT(takeWarnings(),
              ElementsAre(HasSubstr("lost, since it is encoded in version 9")));
}

TEST_F(CopiesTest, AnObjectThatIsCutOffIsAnError) {
  SmallVector<char, 0> Bytes = inVersion1();
  for (size_t Size = 0; Size < Bytes.size(); ++Size) {
    CodeObject Object;
    EXPECT_THAT(
        toString(decode({Bytes.data(), Size}, Destination::OtherCopy, Object)),
        HasSubstr("damaged"));
  }
}

TEST_F(CopiesTest, AFunctionThatAnOlderOwnerLacksWarns) {
  Table Older = table();
  Older.Size = offsetof(Table, Additions);
  Table Whole = completeTable(Older);
  EXPECT_EQ(Whole.FinishInCopy, table().FinishInCopy);
  EXPECT_EQ(Whole.Additions(), 0u);
  Whole.NoteCodegen({}, 1);
  EXPECT_THAT(takeWarnings(), ElementsAre(HasSubstr("an older copy")));
}

TEST_F(CopiesTest, SetsKeepTheirReleasedBits) {
  auto BitOf = [](bool NeedSet::*Field) {
    NeedSet Needs;
    Needs.*Field = true;
    return share(Needs, SharedNeeds);
  };
  EXPECT_THAT(
      (std::vector{BitOf(&NeedSet::Lines), BitOf(&NeedSet::Unwind),
                   BitOf(&NeedSet::Image), BitOf(&NeedSet::DebugSections),
                   BitOf(&NeedSet::Profile), BitOf(&NeedSet::Demangling)}),
      ElementsAre(1, 2, 4, 8, 16, 32));
  EXPECT_TRUE(unshare(2, SharedAdditions).IRLines);
  EXPECT_FALSE(unshare(2, SharedAdditions).Unwind);
}

} // namespace
