//===- Measurement.cpp - The function sizes in files of any kind ----------===//

#include "Size/Measurement.h"
#include "Code/InputFile.h"
#include "Support/Messages.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace jitsight::tool {

static constexpr StringLiteral Wanted =
    "IR, bitcode, an object file, a jitdump, an image, a recording or a JSON "
    "statistics file";

Error Measurement::add(ArrayRef<std::string> Paths,
                       const CompileOptions &Options) {
  HasSeveralInputs = Paths.size() > 1;
  for (StringRef Path : Paths)
    if (Error E = sys::fs::is_directory(Path) ? addFolder(Path)
                                              : addFile(Path, Options))
      return E;
  return Error::success();
}

Error Measurement::addFolder(StringRef Path) {
  std::vector<InputCode *> Processes;
  for (StringRef Folder : findProcessFolders(Path)) {
    InputCode &File = Files.emplace_back(Folder);
    if (Error E = File.takeDamage())
      return E;
    if (!File.functions().empty())
      Processes.push_back(&File);
  }
  if (Processes.empty())
    return fail(Path, "this folder has no JIT code. Name " + Wanted);
  HasSeveralInputs |= Processes.size() > 1;
  for (InputCode *File : Processes)
    addCode(*File);
  return Error::success();
}

Error Measurement::addFile(StringRef Path, const CompileOptions &Options) {
  std::unique_ptr<MemoryBuffer> Buffer;
  if (Error E = openInput(Path, Wanted).moveInto(Buffer))
    return E;
  StringRef Bytes = Buffer->getBuffer();
  if (Bytes.ltrim().starts_with("{"))
    return addStatistics(*Buffer);
  bool IsELF = Bytes.starts_with(ELF::ElfMagic);
  if (!IsELF && !jitdump::looksLikeJitDump(Bytes)) {
    HasCompiled = true;
    if (Error E = compile(*Buffer, Options, Wanted).moveInto(Buffer))
      return E;
  }

  InputCode &File = Files.emplace_back(std::move(Buffer));
  if (Error E = File.takeDamage())
    return E;
  if (IsELF && File.functions().empty() && !File.unlinkedObject())
    return fail(Path, "this ELF file lists no functions. Name " + Wanted);
  addCode(File);
  return Error::success();
}

void Measurement::addCode(InputCode &File) {
  const Disassembler *Decoder = keep(Disassembler::create(
      File.index().machine(), File.index().isLittleEndian()));
  MapVector<const CodeIndex::Object *, std::vector<const CodeIndex::Function *>>
      ByObject;
  if (const CodeIndex::Object *Object = File.unlinkedObject())
    ByObject.insert({Object, {}});
  for (const CodeIndex::Function *F : File.functions())
    ByObject[F->Owner].push_back(F);

  for (const auto &[Object, Functions] : ByObject) {
    // A forked child lists again what it inherited, but did not compile it.
    if (Object->IsListed &&
        !Listed
             .emplace(Object->Id, Functions.front()->Address,
                      Object->Times.Link)
             .second)
      continue;
    std::string Name = File.path().str();
    if (!Object->Name.empty())
      Name = (HasSeveralInputs ? File.path() + ": " + Object->Name
                               : Twine(Object->Name))
                 .str();

    // These files do not say what was freed, so all counts as live.
    CodeObject Counted;
    Counted.Sizes = Object->Sizes;
    for (const CodeIndex::Function *F : Functions) {
      Counted.Functions.push_back({F->Symbol, F->Name, F->Address,
                                   static_cast<uint32_t>(F->Size), F->IsStub});
      FunctionRow Row = *F;
      Row.Object = Name;
      if (!F->IsStub)
        addRow(Row, {Decoder, &File, F});
    }
    addTotals(Counted.totals(), Object->Tier, Name, Object->JITDylib);
  }
}

Error Measurement::addStatistics(MemoryBufferRef Buffer) {
  Expected<OwnedStatistics> Read = parseStatistics(Buffer);
  if (!Read)
    return Read.takeError();
  for (const FunctionRow &Row : Read->Functions)
    addRow(Row, {});
  Stats.Total += Read->Total;
  for (auto Groups :
       {&Statistics::Tiers, &Statistics::JITDylibs, &Statistics::Objects}) {
    if (((*Read).*Groups).empty())
      (Stats.*Groups)[""] += Read->Total;
    for (const auto &[Name, Part] : (*Read).*Groups)
      (Stats.*Groups)[Name] += Part;
  }
  return Error::success();
}

void Measurement::addRow(FunctionRow Row, MachineCode Bytes) {
  for (StringRef *Text : {&Row.Name, &Row.Symbol, &Row.Tier, &Row.Label,
                          &Row.Object, &Row.JITDylib})
    *Text = Text->empty() ? "" : Stats.save(*Text);
  Stats.Functions.push_back(Row);
  Code.push_back(Bytes);
}

void Measurement::addTotals(const Totals &T, StringRef Tier, StringRef Object,
                            StringRef JITDylib) {
  Stats.Total += T;
  Stats.Tiers[Tier.str()] += T;
  Stats.JITDylibs[JITDylib.str()] += T;
  Stats.Objects[Object.str()] += T;
}

const Disassembler *Measurement::keep(Expected<Disassembler> Decoder) {
  if (Decoder)
    return &Decoders.emplace_back(std::move(*Decoder));
  warn("instructions are not counted: " + toString(Decoder.takeError()));
  return nullptr;
}

std::optional<uint64_t> Measurement::countInstructions(size_t Row) const {
  const MachineCode &C = Code[Row];
  StringRef Bytes = C.File ? C.File->bytesOf(*C.Function) : "";
  if (C.Decoder && !Bytes.empty())
    return C.Decoder->countInstructions(Bytes);
  return Stats.Functions[Row].Instructions;
}

} // namespace jitsight::tool
