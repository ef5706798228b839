//===- Samples.h - Objects from real compilers ------------------*- C++ -*-===//

#ifndef JITSIGHT_UNITTESTS_OBJECT_SAMPLES_H
#define JITSIGHT_UNITTESTS_OBJECT_SAMPLES_H

#include "Object/ELFObject.h"

#include <string>
#include <vector>

namespace jitsight::test {

/// The names that CMakeLists.txt gives them.
std::vector<std::string> sampleNames();

std::string readSample(llvm::StringRef Name);

/// Where loadSections() puts a section.
inline uint64_t sectionAddress(uint64_t Index) { return (Index + 1) << 32; }

void loadSections(ELFObject &Object);

} // namespace jitsight::test

#endif // JITSIGHT_UNITTESTS_OBJECT_SAMPLES_H
