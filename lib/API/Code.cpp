//===- Code.cpp - The API of jitsight/Code.h ------------------------------===//

#include "jitsight/Code.h"

#include "Capture/Debugger.h"
#include "Object/UnwindTables.h"
#include "Runtime/Runtime.h"
#include "Support/Errors.h"
#include "Support/MemoryProbe.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace jitsight {

/// Takes the lines in any order. Of several at one offset, the last holds.
static Error copyLines(const Code &C, Details &D) {
  std::vector<SourceLine> Sorted = C.Lines.vec();
  llvm::stable_sort(Sorted, [](const SourceLine &A, const SourceLine &B) {
    return A.Offset < B.Offset;
  });
  if (Sorted.back().Offset > C.Bytes.size())
    return makeError("a line's offset is past its end");

  D.Rows.push_back({0, 0, 0});
  for (const SourceLine &Line : Sorted) {
    if (Line.File.contains('\0'))
      return makeError("a line's file has a NUL in its name");
    if (D.Files.empty() || D.Files.back() != Line.File)
      D.Files.push_back(Line.File.str());
    if (Line.Offset == D.Rows.back().Offset)
      D.Rows.pop_back();
    if (Line.Offset < C.Bytes.size())
      D.Rows.push_back(
          {Line.Offset, Line.Line, static_cast<uint32_t>(D.Files.size() - 1)});
  }
  D.RowsOf.push_back({0, static_cast<uint32_t>(D.Rows.size())});
  return Error::success();
}

static Error record(const Code &C) {
  auto Start = reinterpret_cast<uintptr_t>(C.Bytes.data());
  uint64_t End = Start + C.Bytes.size();
  if (C.Name.empty() && C.Symbol.empty())
    return makeError("it has no name");
  if (C.Bytes.empty() || C.Bytes.size() > MaxFunctionSize)
    return makeError("its size is not between 1 and " + Twine(MaxFunctionSize));
  if (End < Start || !isRangeReadable(Start, C.Bytes.size()))
    return makeError("its memory cannot be read");

  CodeObject Object;
  Object.IsRaw = true;
  Object.Name = C.Object;
  Object.Tier = C.Tier;
  Object.Label = C.Label;
  Object.WhyNoImage = "it is raw code";
  Object.Functions.push_back({C.Symbol.empty() ? C.Name : C.Symbol, C.Name,
                              Start, static_cast<uint32_t>(C.Bytes.size()),
                              C.IsStub});
  if (!C.Lines.empty())
    if (Error E = copyLines(C, Object.Detail))
      return E;
  if (!C.EHFrame.empty())
    if (Error E = readRawUnwindEntry(C.EHFrame, Object))
      return makeError("its EHFrame is not valid: " + toString(std::move(E)));

  if (runtime::beginLink().Debugger)
    runtime::syncDebugger(linkedDebugger());
  uint64_t Obstacle = runtime::add(Start, /*JITDylib=*/nullptr, Object);
  if (!Obstacle)
    return Error::success();
  std::optional<FunctionInfo> Old = runtime::describeAddress(Obstacle);
  return makeError("it overlaps " + (Old ? "'" + Old->Name + "'" : "code"));
}

Error addCode(const Code &C) {
  if (Error E = record(C))
    return makeError("cannot add the code '" +
                     (C.Name.empty() ? C.Symbol : C.Name) +
                     "': " + toString(std::move(E)));
  return Error::success();
}

Error removeCode(const void *Start) {
  auto Address = reinterpret_cast<uintptr_t>(Start);
  if (runtime::removeRaw(Address))
    return Error::success();
  return makeError("no raw code starts at 0x" +
                   utohexstr(Address, /*LowerCase=*/true));
}

} // namespace jitsight
