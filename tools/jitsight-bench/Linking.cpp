//===- Linking.cpp - What recording adds to a link ------------------------===//
//
// Each measurement runs in a child process, since both LLVM's writers and ours
// are one to a process. There a bare JIT and the observed ones link the same
// objects in turn, in rotating order, so that noise hits them alike. Times are
// CPU time per function, in microseconds.
//
//===----------------------------------------------------------------------===//

#include "PluginHooks.h"
#include "Workload.h"

#include "jitsight/Options.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <benchmark/benchmark.h>

#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace jitsight::bench;

namespace {

struct Case {
  Linker Link;
  const char *Outputs;
  Source From = Source::C;
  bool Removes = false;
  bool UsesPlugin = false;
  bool HasModule = true;
  /// In place of JITSight, only the system calls that it makes for an object.
  bool IsFloor = false;
};

enum Contender { Bare, Ours, Rival, NumContenders };

struct Cost {
  double Microseconds = 0;
  double HeapBytes = 0;
};

using Costs = std::array<Cost, NumContenders>;

double heapInUse() {
  struct mallinfo2 Heap = mallinfo2();
  return static_cast<double>(Heap.uordblks + Heap.hblkhd);
}

uint64_t sizeOfAnImage(const std::string &Folder) {
  std::error_code Failure;
  for (sys::fs::recursive_directory_iterator File(Folder, Failure), End;
       !Failure && File != End; File.increment(Failure))
    if (StringRef(File->path()).ends_with("/image-1.so"))
      return Check(errorOrToExpected(File->status())).getSize();
  Check(createStringError("no image was written"));
  return 0;
}

/// The least that an image can cost: a file of its size, mapped over a page.
void createWriteAndMap(const std::string &Folder, unsigned Number, void *Page) {
  static const std::string Contents(sizeOfAnImage(Folder), 'x');
  std::string Path = Folder + "/" + std::to_string(Number);
  int FD = open(Path.c_str(), O_RDWR | O_CREAT | O_EXCL, 0400);
  if (write(FD, Contents.data(), Contents.size()) < 0 ||
      mmap(Page, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
           FD, 0) == MAP_FAILED)
    Check(errorCodeToError(errnoAsErrorCode()));
  close(FD);
}

/// The least that a dump can cost if it is to do the host no harm.
void checkAndAppend(const std::string &Folder) {
  constexpr size_t SmallObject = 560; // Its records, without debug info.
  static const char Records[SmallObject] = {};
  static const int FD =
      open((Folder + "/floor").c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
  struct statx Status;
  rlimit Limit;
  if (statx(FD, "", AT_EMPTY_PATH, STATX_INO | STATX_NLINK | STATX_SIZE,
            &Status) ||
      getrlimit(RLIMIT_FSIZE, &Limit) || write(FD, Records, SmallObject) < 0)
    Check(errorCodeToError(errnoAsErrorCode()));
}

void *touchedPage() {
  return mmap(nullptr, getpagesize(), PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

Costs measure(const Case &C, const ObjectTemplate &Template, unsigned Objects,
              const std::string &Folder, bool WithHeap) {
  setenv("JITDUMPDIR", Folder.c_str(), 1);
  std::optional<PluginHooks> Hooks;
  if (C.UsesPlugin) {
    setenv("JITSIGHT_DIR", Folder.c_str(), 1);
    setenv("JITSIGHT", C.Outputs, 1);
    Hooks.emplace(C.HasModule, Folder);
    // At its first link, the plugin looks for a dump of LLVM's to stay ahead
    // of.
    JIT(C.Link, Observer::None, C.From).link(Template.copy(0), 0);
    Hooks->turn(false);
  } else {
    Check(jitsight::setOption("dir", Folder));
    Check(jitsight::setOption("outputs", C.Outputs));
  }
  bool RivalIsLLVM = StringRef(C.Outputs) == "jitdump" && !WithHeap;
  bool RivalIsFile = StringRef(C.Outputs) == "image";
  // Not destroyed: the process ends without cleaning up.
  JIT *JITs[] = {
      new JIT(C.Link, Observer::None, C.From),
      new JIT(C.Link, Hooks || C.IsFloor ? Observer::None : Observer::JITSight,
              C.From),
      RivalIsLLVM ? new JIT(C.Link, Observer::LLVM, C.From) : nullptr};

  // LLVM's plugin prints debug messages for each object. They are made as cheap
  // as they can be.
  int Stderr = dup(STDERR_FILENO), Null = open("/dev/null", O_WRONLY);

  // A turn is long enough for a JIT to have the caches to itself.
  unsigned Turn = std::max(1u, Objects / 40);
  Costs Result;
  for (unsigned First = 0; First <= Objects; First += Turn) {
    std::vector<std::string> Copies;
    Copies.reserve(Turn);
    for (unsigned I = 0; I < Turn; ++I)
      Copies.push_back(Template.copy(First + I));
    for (unsigned Step = 0; Step < NumContenders; ++Step) {
      unsigned Who = (Step + First / Turn) % NumContenders;
      std::vector<void *> Pages;
      for (unsigned I = 0; I < Turn && RivalIsFile && Who == Rival; ++I)
        Pages.push_back(touchedPage());

      if (Hooks)
        Hooks->turn(Who == Ours);
      dup2(Who == Rival && RivalIsLLVM ? Null : Stderr, STDERR_FILENO);
      double Heap = WithHeap ? heapInUse() : 0, Start = cpuMicroseconds();
      for (unsigned I = 0; I < Turn; ++I) {
        if (JITs[Who] && C.Removes)
          JITs[Who]->linkAndRemove(Copies[I], First + I);
        else if (JITs[Who])
          JITs[Who]->link(Copies[I], First + I);
        else if (RivalIsFile)
          createWriteAndMap(Folder, First + I, Pages[I]);
        if (C.IsFloor && Who == Ours)
          checkAndAppend(Folder);
      }
      double Time = cpuMicroseconds() - Start;
      if (!First)
        continue; // The first turn warms up, and opens the files.
      Result[Who].Microseconds += Time;
      Result[Who].HeapBytes += WithHeap ? heapInUse() - Heap : 0;
    }
  }
  return Result;
}

/// The arguments are the number of objects and of functions in each.
std::optional<Costs> measureInChild(benchmark::State &State, const Case &C,
                                    bool WithHeap) {
  const ObjectTemplate &Template = ObjectTemplate::get(State.range(1), C.From);
  SmallString<64> Folder;
  Check(errorCodeToError(
      sys::fs::createUniqueDirectory("jitsight-bench", Folder)));
  auto *Shared =
      static_cast<Costs *>(mmap(nullptr, sizeof(Costs), PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  int Status = 1;
  for ([[maybe_unused]] auto Iteration : State) {
    pid_t Child = fork();
    if (!Child) {
      *Shared =
          measure(C, Template, State.range(0), Folder.str().str(), WithHeap);
      unlink(("/tmp/perf-" + std::to_string(getpid()) + ".map").c_str());
      _exit(0);
    }
    waitpid(Child, &Status, 0);
  }
  Costs Result = *Shared;
  munmap(Shared, sizeof(Costs));
  Check(errorCodeToError(sys::fs::remove_directories(Folder)));
  if (Status) {
    State.SkipWithError("the measuring process failed");
    return std::nullopt;
  }
  auto Functions = static_cast<double>(State.range(0) * State.range(1));
  for (Cost &Each : Result)
    Each = {Each.Microseconds / Functions, Each.HeapBytes / Functions};
  return Result;
}

void linking(benchmark::State &State, Case C) {
  std::optional<Costs> Result = measureInChild(State, C, /*WithHeap=*/false);
  if (!Result)
    return;
  double Base = (*Result)[Bare].Microseconds;
  double Added = (*Result)[Ours].Microseconds - Base;
  double Other = (*Result)[Rival].Microseconds;
  State.counters["bare"] = Base;
  State.counters["added"] = Added;
  if (StringRef(C.Outputs) == "jitdump") {
    State.counters["llvm_adds"] = Other - Base;
    State.counters["of_llvm"] = Added / (Other - Base);
  } else if (StringRef(C.Outputs) == "image") {
    State.counters["one_file"] = Other;
    State.counters["of_file"] = Added / Other;
  } else {
    State.counters["of_bare"] = Added / Base;
  }
}

void memory(benchmark::State &State, const char *Outputs) {
  if (auto Result = measureInChild(State, {Linker::JITLink, Outputs},
                                   /*WithHeap=*/true)) {
    auto Name = static_cast<double>(
        ObjectTemplate::functionName(0, State.range(1) / 2).size());
    State.counters["bytes_beside_name"] =
        (*Result)[Ours].HeapBytes - (*Result)[Bare].HeapBytes - Name;
  }
}

using Shapes = std::initializer_list<std::vector<int64_t>>;

template <typename... Arguments>
void add(const char *Name, Shapes All, Arguments... Function) {
  auto *B = benchmark::RegisterBenchmark(Name, Function...);
  B->ArgNames({"objects", "functions"})->Iterations(1);
  B->Unit(benchmark::kMillisecond);
  for (const auto &Shape : All)
    B->Args(Shape);
}

const bool Registered = [] {
  const std::vector<int64_t> Large = {12, 5000}, Small = {2000, 1};
  const Shapes Growing = {{1000, 1},    {10000, 1}, {100, 100},  {100, 1000},
                          {100, 10000}, {10, 1000}, {1000, 1000}};
  constexpr Linker JITLink = Linker::JITLink;
  add("jitdump", {Large, Small}, linking, Case{JITLink, "jitdump"});
  add("jitdump-no-g", {Small}, linking,
      Case{JITLink, "jitdump", Source::CWithoutDebugInfo});
  add("jitdump-c++", {Large}, linking, Case{JITLink, "jitdump", Source::Cxx});
  add("jitdump-removal", {Small}, linking,
      Case{JITLink, "jitdump", Source::C, /*Removes=*/true});
  add("listener", {Large, Small}, linking,
      Case{Linker::RuntimeDyld, "jitdump"});
  add("hooks", {Large, Small}, linking,
      Case{Linker::RuntimeDyld, "jitdump", Source::C, /*Removes=*/false,
           /*UsesPlugin=*/true});
  add("hooks-no-g", {Small}, linking,
      Case{Linker::RuntimeDyld, "jitdump", Source::CWithoutDebugInfo,
           /*Removes=*/false, /*UsesPlugin=*/true});
  for (Source From : {Source::C, Source::CWithoutDebugInfo})
    for (bool HasModule : {true, false})
      add((Twine(HasModule ? "module" : "no-module") +
           (From == Source::C ? "" : "-no-g"))
              .str()
              .c_str(),
          {Small}, linking,
          Case{JITLink, "jitdump", From, /*Removes=*/false, /*UsesPlugin=*/true,
               HasModule});
  for (Linker Link : {JITLink, Linker::RuntimeDyld}) {
    Case Floor{Link, "jitdump", Source::CWithoutDebugInfo};
    Floor.IsFloor = true;
    add(Link == JITLink ? "floor-no-g" : "floor-hooks-no-g", {Small}, linking,
        Floor);
  }
  add("stats", {Large, Small}, linking, Case{JITLink, "stats"});
  add("stats-c++", {Large}, linking, Case{JITLink, "stats", Source::Cxx});
  add("perf-map", {Large, Small}, linking, Case{JITLink, "perf-map"});
  add("image", {Large, Small}, linking, Case{JITLink, "image"});
  add("gdb", {Large, Small}, linking, Case{JITLink, "gdb"});
  add("scaling", Growing, linking, Case{JITLink, "jitdump,perf-map"});
  add("memory", Growing, memory, "jitdump");
  add("gdb-memory", {Large, Small}, memory, "gdb");
  return true;
}();

} // namespace
