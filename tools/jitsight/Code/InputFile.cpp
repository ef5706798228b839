//===- InputFile.cpp - Opens the files that a user names ------------------===//

#include "Code/InputFile.h"
#include "Support/Messages.h"

#include "Model/Names.h"

#include "llvm/Support/FileSystem.h"

#include <sys/mman.h>

using namespace llvm;
using namespace jitsight::jitdump;

namespace jitsight::tool {

Expected<std::unique_ptr<MemoryBuffer>> openInput(StringRef Path,
                                                  StringRef Wanted) {
  auto Fail = [&](const Twine &Cause) {
    return fail(Path, Cause + ". Name " + Wanted);
  };
  if (Path != "-") {
    sys::fs::file_type Type = sys::fs::get_file_type(Path);
    if (Type == sys::fs::file_type::directory_file)
      return Fail("this is a folder");
    if (Type == sys::fs::file_type::character_file ||
        Type == sys::fs::file_type::block_file)
      return Fail("this is a device");
  }
  auto Buffer = MemoryBuffer::getFileOrSTDIN(Path, /*IsText=*/false,
                                             /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return Fail(Buffer.getError().message());
  if ((*Buffer)->getBufferSize() == 0)
    return Fail("the file is empty");
  return std::move(*Buffer);
}

std::string readableName(StringRef Name) {
  std::string Demangled = demangleSafely(Name);
  return printable(Demangled.empty() ? Name : Demangled);
}

Error explainDumpError(StringRef Path, Error E) {
  return handleErrors(std::move(E), [&](const ReadError &Read) {
    std::string Text = Read.message() + ". ";
    if (Read.cause() == ReadError::NotAJitDump)
      return fail(Path, Text + "Name " + WantedDump);
    if (Read.offset())
      Text += "The records before that byte were read. ";
    return fail(Path, Text + (Read.cause() == ReadError::Incomplete
                                  ? "If the program still runs, try again when "
                                    "it has ended; if not, check for a full "
                                    "disk or a partial copy"
                                  : "Record it again; if that does not help, "
                                    "the program that wrote it is at fault"));
  });
}

Expected<DumpFile> DumpFile::open(StringRef Path) {
  auto Buffer = openInput(Path, WantedDump);
  if (!Buffer)
    return Buffer.takeError();
  Expected<Reader> Start = Reader::create((*Buffer)->getBuffer());
  if (!Start)
    return explainDumpError((*Buffer)->getBufferIdentifier(),
                            Start.takeError());
  return DumpFile(std::move(*Buffer), *Start);
}

/// MemoryBuffer::dontNeedIfMmap uses posix_madvise, which glibc ignores. The
/// pages come back from the file when they are read again.
void releasePages(const MemoryBuffer &Buffer) {
  if (Buffer.getBufferKind() == MemoryBuffer::MemoryBuffer_MMap)
    madvise(const_cast<char *>(Buffer.getBufferStart()), Buffer.getBufferSize(),
            MADV_DONTNEED);
}

Error forEachRecordIn(const MemoryBuffer &Buffer, Reader &Records,
                      function_ref<void(const Record &)> Visit) {
  constexpr uint64_t MaxResidentBytes = 32 << 20;
  uint64_t Released = Records.offset();
  while (true) {
    Expected<std::optional<Record>> Next = Records.next();
    if (!Next)
      return Next.takeError();
    const std::optional<Record> &R = *Next;
    if (!R)
      return Error::success();
    Visit(*R);
    if (R->Offset - Released > MaxResidentBytes) {
      releasePages(Buffer);
      Released = R->Offset;
    }
  }
}

Error DumpFile::forEachRecord(function_ref<void(const Record &)> Visit) const {
  Reader Records = Start;
  return explainDumpError(Buffer->getBufferIdentifier(),
                          forEachRecordIn(*Buffer, Records, Visit));
}

} // namespace jitsight::tool
