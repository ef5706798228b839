//===- ImageOutput.cpp - An ELF file for each object ----------------------===//

#include "Format/ELFImage.h"
#include "Format/Manifest.h"
#include "Output/ImageMappings.h"
#include "Output/ManifestWriter.h"

#include <unistd.h>

using namespace llvm;

namespace jitsight {
namespace {

class ImageOutput final : public Output {
public:
  explicit ImageOutput(OutputContext &Context) : Context(Context) {}

  bool isForProfilers() const override { return true; }

  void addNeeds(NeedSet &Needs) const override {
    Needs.Image = Needs.Unwind = true;
    Needs.DebugSections |= Context.isWorking(OutputKind::JitDump);
  }

  Error add(Commit &C) override;
  Error remove(const Commit &C) override { return Manifest.remove(C); }

  Error withdraw(const Commit &) override {
    if (!LastPath.empty())
      unlink(LastPath.c_str());
    if (Manifest.File)
      Manifest.File->takeBackGroup();
    return Error::success();
  }

  void stop(StringRef Cause) override { Manifest.stop(Cause); }
  /// A forked child keeps its parent's mappings.
  void reset() override { Manifest.File.reset(); }
  void releaseMemory(uint64_t Address) override { Mappings.release(Address); }

private:
  /// Returns whether the object has an image.
  Expected<bool> addImage(const ShownObject &Object);
  /// Maps the file unless there is no \p Protection.
  Expected<bool> write(const ShownObject &Object,
                       std::optional<int> Protection);

  OutputContext &Context;
  ManifestWriter Manifest{Context, manifest::Carrier::File};
  ImageMappings Mappings{Context.Live.mutex()};
  Batch Contents;
  std::string LastPath;
};

Error ImageOutput::add(Commit &C) {
  LastPath.clear();
  if (Manifest.File)
    Manifest.File->beginGroup();
  ShownObject Object(C.Code, Context.Options);
  if (!Object.showsAny())
    return Error::success();
  if (Error E = addImage(Object).moveInto(C.HasImage))
    return E;
  if (C.IsInManifest)
    return Error::success();

  if (!Manifest.isInFolder()) {
    manifest::appendMagic(Manifest.Records.Bytes);
    if (Error E = Manifest.open(manifest::FileName, C.Time))
      return E;
    Manifest.File->pin();
  }
  Manifest.list(Object, C.Time);
  return Manifest.flush();
}

Expected<bool> ImageOutput::addImage(const ShownObject &Object) {
  const CodeObject &Code = Object.Code;
  if (!Code.Image && Mappings.has(Code))
    return true;
  // A lazy JIT's stubs never have an image, and are not worth a warning.
  auto IsStub = [](const Function &F) { return F.IsStub; };
  if (!Code.Image && llvm::all_of(Code.Functions, IsStub))
    return false;

  Expected<ImageMappings::Verdict> Pages = Mappings.check(Code);
  if (!Pages)
    return Pages.takeError();
  if (Pages->WhyNot.empty())
    return write(Object, Pages->Protection);
  // A jitdump is the better fallback, and lacks only the inlined frames.
  if (Context.isWorking(OutputKind::JitDump))
    return Code.Debug.empty() ? false : write(Object, std::nullopt);
  Context.Warn.warnOnce("image", "'" + Code.Name + "' gets no image, because " +
                                     Pages->WhyNot +
                                     "; the names of such code go to the perf "
                                     "map");
  return false;
}

Expected<bool> ImageOutput::write(const ShownObject &Object,
                                  std::optional<int> Protection) {
  const CodeObject &Code = Object.Code;
  auto NameOf = [&](size_t I) { return Object.symbol(Code.Functions[I]); };
  Contents.clear();
  if (!Protection)
    writeDebugImage(Contents.Bytes, Code, NameOf);
  else if (!writeELFImage(Contents.Bytes, Code,
                          {reinterpret_cast<const uint8_t *>(Code.Image->Start),
                           Code.Image->End - Code.Image->Start},
                          NameOf))
    Context.Warn.warnOnce("image tables", "the unwind tables of '" + Code.Name +
                                              "' do not fit in its image");
  Contents.endRecord();

  OutputFile::Pointer File;
  if (Error E =
          Context
              .createFile(manifest::imageName(Code.Id), OutputFile::WrittenOnce)
              .moveInto(File))
    return E;
  Error E = File->append(Contents, Context.Budget);
  if (!E && Protection)
    E = Mappings.map(*File, Code, *Protection);
  if (E) {
    File->removeFromDisk();
    return E;
  }
  LastPath = File->path();
  return true;
}

} // namespace

std::unique_ptr<Output> createImageOutput(OutputContext &Context) {
  return std::make_unique<ImageOutput>(Context);
}

} // namespace jitsight
