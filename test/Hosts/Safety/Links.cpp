//===- Links.cpp - Many links, failed links and odd names -----------------===//

#include "Host.h"

#include "jitsight/Code.h"
#include "jitsight/Query.h"

#include <cerrno>
#include <malloc.h>
#include <thread>

using namespace llvm;

namespace jitsight::test {
namespace {

/// link <count>
void linkSome(Arguments Args) {
  TestJIT J(jitOptions());
  for (unsigned I = 0; I < toNumber(Args[0]); ++I)
    linkWork(J, Twine(I));
  sayTotals();
}

/// Eight threads link 25 objects each. The even ones destroy their JIT midway,
/// and then a ninth JIT is made.
void manyJITs(Arguments) {
  constexpr unsigned Threads = 8, Objects = 25;
  std::vector<std::unique_ptr<TestJIT>> JITs(Threads);
  std::vector<Work> Last(Threads);
  std::vector<std::thread> Running;
  Running.reserve(Threads);
  for (unsigned T = 0; T < Threads; ++T)
    Running.emplace_back([&, T] {
      JITs[T] = std::make_unique<TestJIT>(jitOptions());
      for (unsigned I = 0; I < Objects; ++I)
        Last[T] = linkWork(*JITs[T], Twine(T * Objects + I));
      if (T == 0)
        Last[T].spin();
      if (T % 2 == 0)
        JITs[T].reset();
    });
  for (std::thread &T : Running)
    T.join();

  TestJIT Late(jitOptions());
  linkWork(Late, "late").spin();
  Last[1].spin();
  sayTotals();
}

void failedLinks(Arguments Args) {
  TestJIT J(jitOptions());
  auto MustFail = [&](Expected<TestJIT::Tracker> Added, StringRef Symbol) {
    exitOnError(Added.takeError());
    require(errorToBool(J.lookup(Symbol).takeError()), Symbol + " fails");
  };
  linkWork(J, "before");
  MustFail(J.addFile(Args[0]), "unresolved");
  if (jitOptions().Link == Linker::JITLink) {
    for (LinkStage Stage : {LinkStage::PostAllocation, LinkStage::PostFixup,
                            LinkStage::Emitted}) {
      std::string Name = "failed" + std::to_string(unsigned(Stage));
      J.failLinksAt(Stage);
      MustFail(J.add(workObject(Name), Name), "call_" + Name);
    }
    J.failLinksAt(LinkStage::None);
  }
  sayTotals();
  linkWork(J, "after").spin();
  say(Twine(getTotals(GroupBy::Object).size()) + " objects");
}

/// reuse <count>: "idle" never runs, and is removed after so many others have
/// come and gone. Then "busy" gets its address, and runs beside the first
/// object, which has stayed.
void reuseAddress(Arguments Args) {
  TestJIT J(jitOptions());
  Work Kept = linkWork(J, "kept"), Idle = linkWork(J, "idle");
  for (unsigned I = 0; I < toNumber(Args[0]); ++I)
    exitOnError(J.remove(linkWork(J, Twine(I)).Tracker));
  exitOnError(J.remove(Idle.Tracker));
  Work Busy = linkWork(J, "busy");
  require(Busy.Call == Idle.Call, "the address is reused");
  Busy.spin();
  Kept.spin();
}

size_t heapInUse() {
  struct mallinfo2 Heap = mallinfo2();
  return Heap.uordblks + Heap.hblkhd;
}

/// long-run <count>: each object has a name and a tier of its own. The symbols
/// repeat, since ORC keeps every symbol's name. The warm-up fills the bounded
/// table of removed objects' totals.
void longRun(Arguments Args) {
  constexpr unsigned WarmUp = 5000, Symbols = 100;
  constexpr size_t HeapSlack = 16 << 10, MappingSlack = 16;
  TestJIT J(jitOptions());
  size_t Heap = 0, Mappings = 0, Descriptors = 0;
  for (unsigned I = 0, Count = toNumber(Args[0]); I < Count; ++I) {
    if (I == WarmUp) {
      Mappings = countMappings();
      Descriptors = openDescriptors().size();
      Heap = heapInUse();
    }
    std::string Name = std::to_string(I % Symbols), Own = std::to_string(I);
    TestJIT::Tracker T = exitOnError(J.add(workObject(Name), Own, "t" + Own));
    J.get<long(long)>("call_" + Name)(1);
    exitOnError(J.remove(T));
  }
  size_t Now = heapInUse();
  say(Twine("the heap ") + (Now < Heap + HeapSlack ? "is flat" : "grew") +
      ": " + Twine(Heap) + " to " + Twine(Now) + " bytes");
  require(countMappings() < Mappings + MappingSlack, "the mappings are flat");
  require(openDescriptors().size() == Descriptors, "the descriptors are flat");
  sayTotals();
}

/// Only raw code can have a NUL in its name.
void rawNames(Arguments) {
  static const uint8_t Bytes[2] = {};
  Code C;
  C.Bytes = {Bytes, 1};
  C.Name = StringRef("nul\0inside", 10);
  exitOnError(addCode(C));
  C.Bytes = {Bytes + 1, 1};
  C.Name = "f";
  C.Tier = "tier\n";
  C.Label = StringRef("label\0\xff", 7);
  exitOnError(addCode(C));
}

/// A lazy JIT links between a failed call and the look at errno.
void keepsErrno(Arguments) {
  TestJIT J(jitOptions());
  TestJIT::Tracker T = exitOnError(J.add(workObject("0"), "0.o"));
  errno = EDOM;
  J.get<long(long)>("call_0");
  require(errno == EDOM, "a link keeps errno");
  exitOnError(J.remove(T));
  require(errno == EDOM, "a removal keeps errno");
}

const Scenario Scenarios[] = {{"link", linkSome},
                              {"many-jits", manyJITs},
                              {"failed-links", failedLinks},
                              {"reuse", reuseAddress},
                              {"long-run", longRun},
                              {"raw-names", rawNames},
                              {"errno", keepsErrno}};

} // namespace
} // namespace jitsight::test
