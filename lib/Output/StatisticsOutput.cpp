//===- StatisticsOutput.cpp - The table or JSON file at exit --------------===//

#include "Core/Snapshot.h"
#include "Output/Context.h"
#include "Support/ChunkStream.h"

using namespace llvm;

namespace jitsight {
namespace {

class StatisticsOutput final : public Output {
public:
  explicit StatisticsOutput(OutputContext &Context) : Context(Context) {}

  Error finish() override {
    if (Context.isOn(OutputKind::Statistics))
      print();
    return Error::success();
  }

private:
  std::string path() const;
  void print();

  OutputContext &Context;
};

bool namesDevice(StringRef Path) {
  return (Path.starts_with("/dev/") && !Path.starts_with("/dev/shm/")) ||
         Path.starts_with("/proc/self/fd/");
}

std::string StatisticsOutput::path() const {
  std::string Path = Context.Options.StatsFile;
  // A child must not replace its parent's file.
  if (Context.Process.isChild() && !Path.empty() &&
      Path.find("%p") == Path.npos && !namesDevice(Path)) {
    size_t Dot = Path.find_last_of("./");
    Path.insert(Path[Dot] == '.' ? Dot : Path.size(), ".%p");
  }
  for (size_t At; (At = Path.find("%p")) != Path.npos;)
    Path.replace(At, 2, std::to_string(Context.Process.pid()));
  return Path;
}

void StatisticsOutput::print() {
  std::string Path = path();
  auto Print = [&](raw_ostream &OS) {
    Snapshot(Context.Live)
        .print(StringRef(Path).ends_with_insensitive(".json")
                   ? StatisticsFormat::JSON
                   : StatisticsFormat::Table,
               OS);
  };
  if (Path.empty()) {
    ChunkStream OS(writeToStderr);
    Print(OS);
  } else if (Error E = writeWholeFile(Path, Print)) {
    Context.Warn.warn(toString(std::move(E)) + "; the statistics are lost");
  }
}

} // namespace

std::unique_ptr<Output> createStatisticsOutput(OutputContext &Context) {
  return std::make_unique<StatisticsOutput>(Context);
}

} // namespace jitsight
