//===- SymbolizeTest.cpp - Reading logs -----------------------------------===//

#include "Symbolize/KernelLog.h"
#include "Symbolize/LogFilter.h"

#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace jitsight::tool;

namespace {

/// Feeds \p Log in pieces of \p Size. Only 0x7f0012345678 is JIT code.
std::string filterLog(StringRef Log, size_t Size = SIZE_MAX) {
  std::string Result;
  raw_string_ostream Out(Result);
  LogFilter Filter(
      [](uint64_t Address, AddressKind Kind) -> StringRef {
        if (Address != 0x7f0012345678)
          return "";
        return Kind == AddressKind::Exact ? "exact" : "frame";
      },
      Out);
  for (; !Log.empty(); Log = Log.substr(Size))
    Filter.add(Log.take_front(Size));
  Filter.finish();
  return Result;
}

/// \p Text is the result, from which the log is had by leaving ours out.
void expectFiltered(const std::string &Text) {
  std::string Log = Text;
  for (StringRef Mark : {" <exact>", " <frame>"})
    for (size_t At; (At = Log.find(Mark)) != Log.npos;)
      Log.erase(At, Mark.size());
  for (size_t Size : {size_t(1), size_t(7), size_t(65536)})
    EXPECT_EQ(filterLog(Log, Size), Text);
}

TEST(LogFilter, FindsBareAddresses) {
  expectFiltered("pc=0x7f0012345678 <exact>, again 0X00007F0012345678 <exact>"
                 "\r\nip 00007f0012345678 <exact>");
  expectFiltered(
      "x7f0012345678 0x7f0012345678g 0x7f00123456780 0x 0xffffffffffff"
      "ffffffff id_7f0012345678\n");
}

TEST(LogFilter, TellsCallersFromTheFirstFrame) {
  expectFiltered(
      "#0  0x00007f0012345678 <exact> in ?? ()\n"
      "#1  0x00007f0012345678 <frame> in ?? ()\n"
      "#2  <signal handler called>\n"
      "#3  0x00007f0012345678 <exact> in ?? ()\n"
      "12:00:01 db:     #4 0x7f0012345678 <frame>  (<unknown module>)\n"
      "    frame #5: 0x00007f0012345678 <frame>\n");
}

TEST(LogFilter, TellsAnInterruptedFrameFromACallerOfLibc) {
  expectFiltered("./host(+0x11a4)[0x5500000011a4]\n"
                 "/lib/libc.so.6(+0x3c050)[0x7f990003c050]\n"
                 "[0x7f0012345678] <exact>\n"
                 "/tmp/image-1.so(+0x678)[0x7f0012345678] <frame>\n");
  expectFiltered("/lib/libc.so.6(+0x3c050)[0x7f990003c050]\n"
                 "/lib/libc.so.6(+0x16d9c0)[0x7f990016d9c0]\n"
                 "[0x7f0012345678] <frame>\n");
  expectFiltered(" #3 0x00007f990003c050 (/lib/libc.so.6+0x3c050)\n"
                 " #4 0x00007f0012345678 <exact>\n"
                 " #5 0x00007f9900026472 abort (/lib/libc.so.6+0x26472)\n"
                 " #6 0x00007f0012345678 <frame>\n");
  expectFiltered("3  libc.so.6 0x00007f990003c050\n"
                 "4  (error)   0x00007f0012345678 <exact>\n"
                 "5  (error)   0x00007f0012345678 <frame>\n");
}

TEST(LogFilter, FindsAnAddressAnywhereInAnEndlessLine) {
  for (size_t Before = 65520; Before < 65540; Before += 3)
    expectFiltered(std::string(Before, '.') + "0x7f0012345678 <exact>" +
                   std::string(70000, ' '));
}

TEST(LogFilter, PassesAllOtherBytes) {
  std::mt19937 Random(1);
  std::string Noise(200000, 0);
  for (char &C : Noise)
    C = static_cast<char>(Random() % 4 ? "0x1f[]# \n"[Random() % 9] : Random());
  EXPECT_EQ(filterLog(Noise, 4099), Noise);
}

TEST(KernelLog, ReadsEachKindOfFault) {
  for (StringRef Text :
       {"lli[812]: segfault at 0 ip 00007f0012345678 sp 00007ffc1 error 4",
        "traps: a[1] b[812] trap invalid opcode ip:7f0012345678 sp:7ffc1 "
        "error:0",
        "traps: lli[812] trap divide error ip:7f0012345678 sp:7ffc1 error:0",
        "traps: lli[812] general protection fault ip:7f0012345678 sp:7ffc1"}) {
    std::optional<LoggedFault> Fault =
        parseFault(("6,71,9000,-;" + Text).str());
    ASSERT_TRUE(Fault) << Text.str();
    EXPECT_EQ(Fault->Thread, 812);
    EXPECT_EQ(Fault->Address, 0x7f0012345678U);
    // A process has written this one.
    EXPECT_FALSE(parseFault(("14,71,9000,-;" + Text).str()));
  }
  EXPECT_FALSE(parseFault("6,72,9001,-;eth0: link up"));
}

} // namespace
