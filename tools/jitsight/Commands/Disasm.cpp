//===- Disasm.cpp - jitsight disasm: machine code, with its source --------===//

#include "Code/Disassembler.h"
#include "Code/InputCode.h"
#include "Code/InputFile.h"
#include "Code/Listing.h"
#include "Code/NameMatcher.h"
#include "Code/SourceLines.h"
#include "Code/SourceText.h"
#include "Commands/Command.h"
#include "Size/Compiler.h"
#include "Support/Messages.h"

#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static Expected<int> run();

static Command Cmd("disasm", "Disassemble functions, with their source lines",
                   "jitsight disasm jit-1234.dump\n"
                   "jitsight disasm jitsight-recording 'query_*'\n"
                   "jitsight disasm query.ll scan",
                   run);
static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                 cl::desc("<file or recording>"), cl::sub(Cmd),
                                 cl::cat(commandOptions()));
static cl::opt<std::string> Wanted(cl::Positional, cl::desc("[<function>]"),
                                   cl::sub(Cmd), cl::cat(commandOptions()));

static constexpr StringLiteral Kinds =
    "a recording, a jitdump, an image, an object file, IR or bitcode";

namespace {

/// Lists the functions of one file.
class Lister : ListingContext {
public:
  Lister(InputCode &Code, const Disassembler &Decoder)
      : Code(Code), Decoder(Decoder), Lines(Code.index()) {}

  Expected<Listing> list(const CodeIndex::Function &F) {
    Current = &F;
    StringRef Bytes = Code.bytesOf(F);
    if (Bytes.size() != F.Size)
      return fail(Code.path(), "no dump or image has the code of '" +
                                   F.displayName() +
                                   "'. Keep a process's files together");
    return makeListing(F.displayName(), F.Address, Bytes, Decoder, *this);
  }

private:
  std::string nameAt(uint64_t Address, bool IsBranch) override {
    const CodeIndex::Function *F = Code.index().functionAt(Address, *Current);
    if (!F || (!IsBranch && Address != F->Address))
      return {};
    return nameWithOffset(F->displayName(), Address - F->Address);
  }

  std::optional<StringRef> relocationIn(uint64_t Address,
                                        uint64_t Size) override {
    return Code.relocationIn(Address, Size);
  }

  std::vector<SourceSpan> spans() override {
    std::vector<SourceSpan> Spans = Lines.spansOf(*Current);
    Sources.add(Spans);
    return Spans;
  }

  std::string textOf(const SourcePlace &Place) override {
    auto [Known, IsNew] = Texts.try_emplace(Place.File);
    if (IsNew)
      if (auto File = Sources.read(Place.File))
        Known->second =
            SourceText(Files.emplace_back(std::move(File))->getBuffer());
    return Known->second.line(Place.Line);
  }

  InputCode &Code;
  const Disassembler &Decoder;
  SourceLines Lines;
  SourceFiles Sources{Code.index(), Lines.checksums()};
  const CodeIndex::Function *Current = nullptr;
  std::vector<std::unique_ptr<MemoryBuffer>> Files;
  StringMap<SourceText> Texts;
};

} // namespace

/// Returns a jitdump or an ELF file.
static Expected<std::unique_ptr<MemoryBuffer>> openFile() {
  if (sys::fs::exists(Path + "/recording.json"))
    return fail(Path, "this recording has no JIT code. Record again");
  auto Buffer = openInput(Path, Kinds);
  if (!Buffer)
    return Buffer.takeError();
  StringRef Bytes = (*Buffer)->getBuffer();
  if (jitdump::looksLikeJitDump(Bytes) || Bytes.starts_with(ELF::ElfMagic))
    return Buffer;
  return compile(**Buffer, {}, Kinds);
}

static Expected<int> run() {
  std::deque<InputCode> Files;
  for (StringRef Folder : findProcessFolders(Path))
    Files.emplace_back(Folder);
  if (Files.empty()) {
    Expected<std::unique_ptr<MemoryBuffer>> Buffer = openFile();
    if (!Buffer)
      return Buffer.takeError();
    Files.emplace_back(std::move(*Buffer));
  }

  NameMatcher Matcher(Wanted);
  NameMatcher::Rating Best = NameMatcher::None;
  for (const InputCode &Code : Files)
    for (const CodeIndex::Function *F : Code.functions())
      Best = std::max(Best, Matcher.rate(*F));

  bool HasSeveral = count_if(Files, [](const InputCode &Code) {
                      return !Code.functions().empty();
                    }) > 1;
  ListSeparator Gap("\n");
  Error Trouble = Error::success();
  auto KeepFirst = [&](Error E) {
    if (Trouble)
      consumeError(std::move(E));
    else
      Trouble = std::move(E);
  };
  for (InputCode &Code : Files) {
    KeepFirst(Code.takeDamage());
    auto Matches = make_filter_range(Code.functions(), [&](const auto *F) {
      return Best != NameMatcher::None && Matcher.rate(*F) == Best;
    });
    if (Matches.empty())
      continue;
    Expected<Disassembler> Decoder = Disassembler::create(
        Code.index().machine(), Code.index().isLittleEndian());
    if (!Decoder) {
      KeepFirst(fail(Code.path(), toString(Decoder.takeError())));
      continue;
    }
    if (HasSeveral)
      outs() << Gap << "In " << printable(sys::path::filename(Code.path()))
             << ":\n";
    Lister Functions(Code, *Decoder);
    for (const CodeIndex::Function *F : Matches) {
      if (Expected<Listing> L = Functions.list(*F))
        printDisassembly(*L, outs() << Gap);
      else
        KeepFirst(L.takeError());
    }
  }

  if (Trouble)
    return Trouble;
  if (Best != NameMatcher::None)
    return 0;
  if (Wanted.empty())
    return fail(Path, "it has no function. Check that the program compiled "
                      "any, and that JITSIGHT_FILTER let them through");
  return fail(Path, "no function matches '" + printable(Wanted) +
                        "'. 'jitsight size' lists those that it has");
}
