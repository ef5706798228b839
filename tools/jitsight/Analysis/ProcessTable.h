//===- ProcessTable.h - Follows processes, threads and mappings -*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_PROCESSTABLE_H
#define JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_PROCESSTABLE_H

#include "Analysis/JITSpace.h"
#include "Analysis/NativeFile.h"

namespace jitsight::tool {

class ProcessTable {
public:
  struct Mapped {
    NativeFile *File; ///< Null for memory that a JIT may write to.
    uint64_t Bias;    ///< The address of the file's first byte.
    uint64_t Time;
  };

  struct Process {
    Process(uint32_t Pid, JITSpace Code) : Pid(Pid), Code(std::move(Code)) {}

    uint32_t Pid;
    JITSpace Code;
    RangeMap<Mapped> Executable;
    std::map<uint32_t, Profile::Index> Threads; ///< The live ones, by id.
    std::map<uint32_t, Profile::Index> EndedThreads;
    /// By the path that the process used. Null for a parent's, and for one
    /// that is gone.
    std::map<std::string, JITSource *> Sources;
    bool IsNew = false; ///< It started during the recording.
    uint64_t Now = 0;   ///< The time that its code has been followed to.
    bool HasLookedForMap = false, HasLookedForFolder = false;
  };

  /// A folder of JIT files that has moved is looked for below \p Home.
  ProcessTable(Draft &D, const perf::Session &Session, llvm::StringRef Home)
      : D(D), Session(Session), Home(Home) {}

  void apply(const perf::Mapping &M, uint64_t Time);
  void apply(const perf::Naming &N, uint64_t Time);
  void apply(const perf::Fork &F, uint64_t Time);
  void apply(const perf::Exit &E, uint64_t Time);
  /// From now on, a process may have mappings that are not known.
  void expectGaps() { HasGaps = true; }
  /// Ends every process.
  void finish();

  /// The process with the JIT code that it has at \p Time.
  Process &at(uint32_t Pid, uint64_t Time);
  Profile::Index thread(Process &P, uint32_t Tid);
  /// Returns null where \p P has no code.
  const Site *siteAt(Process &P, uint64_t Address);
  /// Stands for \p Address, which was sampled where \p P has no code.
  const Site &strayAt(const Process &P, uint64_t Address);

  std::deque<JITSource> &sources() { return Sources; }
  std::vector<NativeFile *> nativeFiles();
  /// See Analysed::FunctionsToInject.
  size_t functionsToInject() const;

private:
  Process &get(uint32_t Pid);
  void advance(Process &P, uint64_t Time);
  void end(Process &P);
  JITSource *follow(Process &P, llvm::StringRef Folder, llvm::StringRef Dump);
  bool followMappedFile(Process &P, const perf::Mapping &M, uint64_t Time);
  bool followPerfMap(Process &P);
  bool followLostFolder(Process &P);
  const JITSpace::Placed *findJIT(const Process &P, uint64_t Address) const;
  const Site &unnamedCode();
  void nameTargets(const Process &P, const JITSpace::Placed &Place);

  Draft &D;
  const perf::Session &Session;
  std::string Home;
  bool HasGaps = false, IsInjected = false, HasMoved = false;
  bool HasUnnamedCode = false;
  std::map<uint32_t, Process> Processes;
  std::map<std::tuple<std::string, uint64_t, std::string>, NativeFile> Files;
  std::deque<JITSource> Sources;
  /// The processes' own folders that are followed, by their unique names.
  llvm::StringMap<JITSource *> OwnFolders;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_PROCESSTABLE_H
