//===- Details.cpp - The steps that both linkers share --------------------===//

#include "Capture/Details.h"
#include "Object/DebugSections.h"
#include "Object/LineTables.h"
#include "Object/UnwindTables.h"
#include "Runtime/Runtime.h"

#include "llvm/ADT/Twine.h"

using namespace llvm;

namespace jitsight {

StringRef objectName(StringRef Name, const ELFObject *Object) {
  if (Name.consume_back("-jitted-objectbuffer"))
    return Name.split(".submodule").first;
  // MCJIT does not name its buffers.
  if (Object && (Name.empty() || Name == "<in-memory object>"))
    for (const ELFObject::Symbol &S : Object->symbols())
      if (S.getType() == ELF::STT_FILE)
        return Object->name(S);
  return Name;
}

void addStub(CodeObject &Code, StringRef Target, StringRef Suffix,
             uint64_t Address, uint32_t Size) {
  Code.Functions.push_back(
      {Code.save((Target + Suffix).str()), {}, Address, Size, /*IsStub=*/true});
}

void markOutOfReach(NeedSet Needs, CodeObject &Code) {
  Code.IsRemote = true;
  if (Needs.Profile)
    runtime::warnOnce("out of reach",
                      "the code of '" + Code.Name +
                          "' is not in this process, so it gets sizes but no "
                          "profile");
}

void readDetails(const ELFObject *Object, NeedSet Needs, CodeObject &Code) {
  if (Code.Functions.empty())
    return;
  auto Check = [&](Error E, StringRef What, StringRef Loss) {
    if (E)
      runtime::warnOnce(Loss, "cannot read the " + What + " of '" + Code.Name +
                                  "': " + toString(std::move(E)) +
                                  "; such code lacks " + Loss);
  };
  if (Needs.Unwind)
    addStubUnwindEntries(Code);
  if (!Object)
    return;
  if (Needs.Unwind)
    Check(readUnwindTables(*Object, Code), "unwind tables", "stacks");
  if (Needs.Lines)
    Check(readLineTables(*Object, Code), "line tables", "source lines");
  if (Code.Image || Needs.DebugSections)
    Check(linkDebugSections(*Object).moveInto(Code.Debug), "debug info",
          "source lines");
}

} // namespace jitsight
