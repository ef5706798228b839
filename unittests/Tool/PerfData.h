//===- PerfData.h - Makes up a perf.data ------------------------*- C++ -*-===//

#ifndef JITSIGHT_UNITTESTS_TOOL_PERFDATA_H
#define JITSIGHT_UNITTESTS_TOOL_PERFDATA_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <linux/perf_event.h>
#include <string>
#include <vector>

namespace jitsight::test {

inline std::string asWords(llvm::ArrayRef<uint64_t> Values) {
  return {reinterpret_cast<const char *>(Values.data()), 8 * Values.size()};
}

inline uint64_t asPair(uint32_t Low, uint32_t High) {
  return Low | uint64_t(High) << 32;
}

/// What `perf record -o -` writes, with the layouts of linux/perf_event.h. Each
/// record is of Pid and Tid, and comes 10 ns after the last.
class PerfData {
public:
  uint32_t Pid = 5000001, Tid = Pid;
  uint64_t Time = 100, Event = 0;
  uint16_t Flags = PERF_RECORD_MISC_USER;
  std::string Bytes = "PERFILE2" + asWords({16});

  /// Each unit that a name starts with has a type of its own.
  explicit PerfData(llvm::ArrayRef<llvm::StringRef> Names = {"cpu-clock:u"},
                    uint64_t MoreFields = PERF_SAMPLE_CALLCHAIN) {
    constexpr uint32_t EventRecord = 64, NamesFeature = 12, MachineFeature = 6;
    perf_event_attr A = {};
    A.size = sizeof(A);
    A.sample_period = 1;
    A.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                    PERF_SAMPLE_TIME | MoreFields;
    A.sample_id_all = A.use_clockid = 1;
    A.clockid = CLOCK_MONOTONIC;
    A.sample_regs_user = 0b111 << 6;
    A.sample_stack_user = 32;
    std::string Table = asWords({NamesFeature, asPair(Names.size(), 0)});
    for (size_t Id = 0; Id < Names.size(); ++Id) {
      A.type = Names[Id].contains("_pmu/") ? PERF_TYPE_MAX + Id : 0;
      A.exclude_user = Names[Id].ends_with(":k");
      add(EventRecord,
          std::string(reinterpret_cast<char *>(&A), sizeof(A)) + asWords({Id}));
      std::string Name = padded(Names[Id]);
      Table += asWords({asPair(0, Name.size())}) + Name;
    }
    add(FeatureRecord, Table);
    add(FeatureRecord, asWords({MachineFeature}) + asWords({8}).substr(0, 4) +
                           padded("x86_64"));
  }

  void add(uint32_t Type, const std::string &Body = "") {
    Bytes += asWords({asPair(Type, Flags | (8 + Body.size()) << 16)}) + Body;
  }

  /// Any record of the kernel's but a sample.
  void change(uint32_t Type, const std::string &Body) {
    add(Type, Body + asWords({asPair(Pid, Tid), Time += 10, Event}));
  }

  void sampleWith(uint64_t Address, const std::string &MoreFields) {
    add(PERF_RECORD_SAMPLE,
        asWords({Event, Address, asPair(Pid, Tid), Time += 10}) + MoreFields);
  }

  /// \p Chain has its contexts.
  void sample(uint64_t Address, llvm::ArrayRef<uint64_t> Chain) {
    sampleWith(Address, asWords({Chain.size()}) + asWords(Chain));
  }

  void sample(uint64_t Address) {
    sample(Address, {PERF_CONTEXT_USER, Address});
  }

  /// \p Identity is the device and the inode, or a build id.
  void map(uint64_t Start, uint64_t Size, llvm::StringRef Path,
           const std::string &Identity = std::string(24, 0)) {
    change(PERF_RECORD_MMAP2, asWords({asPair(Pid, Tid), Start, Size, 0}) +
                                  Identity + asWords({0}) + padded(Path));
  }

  void name(llvm::StringRef Name, bool IsExec = false) {
    uint16_t Usual = Flags;
    Flags |= IsExec ? PERF_RECORD_MISC_COMM_EXEC : 0;
    change(PERF_RECORD_COMM, asWords({asPair(Pid, Tid)}) + padded(Name));
    Flags = Usual;
  }

  /// Later records are the child's.
  void fork(uint32_t NewPid, uint32_t NewTid) {
    change(PERF_RECORD_FORK,
           asWords({asPair(NewPid, Pid), asPair(NewTid, Tid), Time}));
    Pid = NewPid;
    Tid = NewTid;
  }

  void exit() {
    change(PERF_RECORD_EXIT, asWords({asPair(Pid, 1), asPair(Tid, 1), Time}));
  }

  /// As with `-k 1`. \p Date is in nanoseconds since 1970.
  void startAt(uint64_t Date) {
    constexpr uint64_t ClockFeature = 29;
    add(FeatureRecord,
        asWords({ClockFeature, asPair(1, CLOCK_MONOTONIC), Date, Time}));
  }

  void endRound() { add(68); }

private:
  static constexpr uint32_t FeatureRecord = 80;

  static std::string padded(llvm::StringRef Text) {
    return Text.str() + std::string(8 - Text.size() % 8, 0);
  }
};

} // namespace jitsight::test

#endif // JITSIGHT_UNITTESTS_TOOL_PERFDATA_H
