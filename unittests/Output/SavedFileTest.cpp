//===- SavedFileTest.cpp - Further files in the folder --------------------===//

#include "Output/Outputs.h"

#include "llvm/Support/FileSystem.h"

#include "gtest/gtest.h"

using namespace jitsight;

TEST(SavedFile, IsWrittenAndCountedOnce) {
  Settings Options;
  Options.Directory = llvm::cantFail(createProcessFolder("."));
  Options.MaxBytes = 6;
  Registry Live;
  Lifecycle Process;
  Warnings Warn;
  Outputs All(Options, Live, Process, Warn);
  All.settingsChanged();
  auto Save = [&](const char *Name) {
    return llvm::expectedToOptional(All.saveFile(Name, "text")).value_or("");
  };

  std::string Path = Save("one.ll");
  EXPECT_TRUE(llvm::sys::fs::exists(Path));
  EXPECT_EQ(Save("one.ll"), Path);
  EXPECT_EQ(Save("two.ll"), "");
  EXPECT_FALSE(llvm::sys::fs::remove_directories(Options.Directory));
}
