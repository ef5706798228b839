//===- Samples.cpp - Objects from real compilers --------------------------===//

#include "Object/Samples.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace jitsight::test {

std::vector<std::string> sampleNames() {
  std::vector<std::string> Names;
  for (StringRef Name : split(SAMPLE_NAMES, ' '))
    Names.push_back(Name.split('.').first.str());
  return Names;
}

std::string readSample(StringRef Name) {
  auto File = MemoryBuffer::getFile(SAMPLE_FOLDER "/" + Name + ".o");
  return File ? (*File)->getBuffer().str() : "";
}

void loadSections(ELFObject &Object) {
  for (auto [Index, S] : llvm::enumerate(Object.sections()))
    if (S.sh_flags & ELF::SHF_ALLOC)
      Object.setAddress(S, sectionAddress(Index));
}

} // namespace jitsight::test
