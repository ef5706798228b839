//===- CodeObject.h - What one link produced --------------------*- C++ -*-===//
//
// Whatever made the code, it becomes this one value, and every output reads
// only this.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_MODEL_CODEOBJECT_H
#define JITSIGHT_LIB_MODEL_CODEOBJECT_H

#include "Model/Figures.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/BinaryFormat/ELF.h"

#include <forward_list>
#include <string>
#include <vector>

namespace jitsight {

#if defined(__x86_64__)
constexpr uint16_t HostMachine = llvm::ELF::EM_X86_64;
#elif defined(__aarch64__) && defined(__AARCH64EL__)
constexpr uint16_t HostMachine = llvm::ELF::EM_AARCH64;
#else
#error "JITSight supports x86-64 and little-endian AArch64"
#endif

/// What is gathered only when an output asks for it. It fits in an atomic.
struct alignas(8) NeedSet {
  bool Lines = false;
  bool Unwind = false;
  /// Pages that an image can be mapped over, and the debug sections for it.
  bool Image = false;
  /// The debug sections, also where there are no such pages.
  bool DebugSections = false;
  /// Some output is for a profiler.
  bool Profile = false;
  bool Demangling = false;
  /// Addresses for data too, and calls of runtime::syncDebugger().
  bool Debugger = false;
};

/// What may be added to a module before its code is generated.
struct alignas(2) AdditionSet {
  bool Unwind = false;
  bool IRLines = false;
};

/// What code is removed by: a ResourceKey, a listener's ObjectKey, or the start
/// of raw code. Each is the address of something alive, so they do not collide.
using OwnerKey = uintptr_t;

/// perf takes a function's size as an int.
constexpr uint64_t MaxFunctionSize = INT32_MAX;

struct Function {
  llvm::StringRef Symbol;
  llvm::StringRef Name;
  uint64_t Address = 0;
  uint32_t Size = 0;
  bool IsStub = false;
  /// Where the final bytes are while it is recorded, if not yet at Address.
  const uint8_t *Bytes = nullptr;

  uint64_t end() const { return Address + Size; }

  /// Only for code in this process.
  llvm::ArrayRef<uint8_t> bytes() const {
    return {Bytes ? Bytes : reinterpret_cast<const uint8_t *>(Address), Size};
  }
};

/// The bytes of an object that are in no function or stub.
struct SectionSizes {
  uint64_t Padding = 0;
  uint64_t ReadOnly = 0;
  uint64_t Writable = 0;
  uint64_t Unwind = 0;
};

/// Nanoseconds, or 0 for what was not measured.
struct CompileTimes {
  uint64_t Codegen = 0; ///< CPU time.
  uint64_t Link = 0;    ///< Elapsed time.
};

struct LineRow {
  uint32_t Offset; ///< From the start of the function.
  uint32_t Line;
  uint32_t File; ///< An index into Details::Files.
};

/// How to unwind a function, wherever it and its tables are.
struct UnwindEntry {
  /// A whole CIE, as made by appendCIE(). Empty if nothing is known.
  llvm::ArrayRef<uint8_t> CIE;
  llvm::ArrayRef<uint8_t> Instructions;
  uint32_t CoveredSize = 0;
};

/// Lines and unwind data, by the index of the function in its object.
struct Details {
  struct Span {
    uint32_t Start = 0;
    uint32_t Size = 0;
  };
  struct Frame {
    Span CIE, Instructions; ///< In FrameBytes.
    uint32_t CoveredSize = 0;
  };

  std::vector<std::string> Files;
  std::vector<LineRow> Rows;
  llvm::SmallVector<Span, 2> RowsOf; ///< Empty, or one for each function.
  llvm::SmallVector<char, 96> FrameBytes;
  llvm::SmallVector<Frame, 2> FrameOf; ///< Empty, or one for each function.

  /// Sorted, with distinct offsets, the first of them 0. May be empty.
  llvm::ArrayRef<LineRow> lines(size_t Index) const {
    if (RowsOf.empty())
      return {};
    return llvm::ArrayRef(Rows).slice(RowsOf[Index].Start, RowsOf[Index].Size);
  }

  UnwindEntry unwind(size_t Index) const {
    if (FrameOf.empty())
      return {};
    const auto *Bytes = reinterpret_cast<const uint8_t *>(FrameBytes.data());
    const Frame &F = FrameOf[Index];
    return {{Bytes + F.CIE.Start, F.CIE.Size},
            {Bytes + F.Instructions.Start, F.Instructions.Size},
            F.CoveredSize};
  }
};

struct DebugSection {
  std::string Name;
  std::vector<uint8_t> Bytes; ///< Relocated.
};

/// The pages that an object's code has to itself, for the image output.
struct ImagePages {
  uint64_t Start = 0; ///< A page boundary. Up to CodeStart, all is ours.
  uint64_t CodeStart = 0;
  uint64_t End = 0; ///< A page boundary.

  static constexpr uint64_t FixedRoom = 336;
  /// The room to leave before the code, given the size of the object's own
  /// unwind tables. It keeps the code's place in its cache lines.
  static uint64_t roomFor(uint64_t UnwindBytes, uint64_t NumStubs);
};

/// Its strings are views, into the linker's input or of what save() keeps.
struct CodeObject {
  CodeObject() = default;
  /// A copy would point into the original.
  CodeObject(CodeObject &&) noexcept = default;
  CodeObject &operator=(CodeObject &&) noexcept = default;

  /// Objects are numbered as they are recorded, from 1, and so are functions.
  uint64_t Id = 0, FirstFunctionId = 0;
  llvm::StringRef Name, Tier, Label, JITDylib;
  /// Sorted by address, not empty in size, and disjoint.
  llvm::SmallVector<Function, 2> Functions;
  SectionSizes Sizes;
  CompileTimes Times;
  Details Detail;
  uint16_t Machine = HostMachine;

  /// Its addresses are another process's, and are never read or looked up.
  bool IsRemote = false;
  bool IsRaw = false;
  /// Its bytes may yet be relocated, or another listener may report it later.
  bool IsProvisional = false;

  std::vector<DebugSection> Debug;
  std::optional<ImagePages> Image;
  llvm::StringRef WhyNoImage = "it was linked before the output was on";

  /// From its first function to its last; it must have one. Other objects may
  /// lie in between. While it is live, start() tells it from all others.
  uint64_t start() const { return Functions.front().Address; }
  uint64_t end() const { return Functions.back().end(); }

  uint64_t idOfFunction(size_t Index) const { return FirstFunctionId + Index; }

  llvm::StringRef save(std::string Text) {
    return Saved.emplace_front(std::move(Text));
  }

  /// What this object adds to the totals while it is live.
  Figures totals() const;

private:
  std::forward_list<std::string> Saved;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_MODEL_CODEOBJECT_H
