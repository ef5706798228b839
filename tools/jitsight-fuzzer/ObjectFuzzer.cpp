//===- ObjectFuzzer.cpp - Feeds libFuzzer's inputs to the object readers --===//
//
// Each input goes the way of an object in a host: through the readers of ELF,
// functions, line tables and unwind tables, and on to the writers.
//
//===----------------------------------------------------------------------===//

#include "Format/ELFImage.h"
#include "Model/Namer.h"
#include "Object/DebugSections.h"
#include "Object/Functions.h"
#include "Object/LineTables.h"
#include "Object/UnwindTables.h"
#include "Promises.h"

using namespace llvm;
using namespace jitsight;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::optional<ELFObject> Object =
      ELFObject::create({reinterpret_cast<const char *>(Data), Size});
  if (!Object)
    return 0;
  // A linker gives each section the room that it asks for, or fails.
  constexpr uint64_t Room = 1 << 20;
  uint64_t Address = 0;
  for (const ELFObject::Section &S : Object->sections())
    if ((S.sh_flags & ELF::SHF_ALLOC) && S.sh_size <= Room)
      Object->setAddress(S, Address += Room);

  CodeObject Code;
  readFunctions(*Object, Code);
  readDataSizes(*Object, Code.Sizes);
  Namer().name(Code, /*Demangle=*/true);
  consumeError(readLineTables(*Object, Code));
  consumeError(readUnwindTables(*Object, Code));
  consumeError(linkDebugSections(*Object).moveInto(Code.Debug));
  fuzz::checkPromises(Code);

  SmallVector<char, 0> Image;
  if (!Code.Functions.empty())
    writeDebugImage(Image, Code,
                    [&](size_t Index) { return Code.Functions[Index].Name; });
  return 0;
}
