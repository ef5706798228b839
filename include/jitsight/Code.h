//===- jitsight/Code.h - Raw code in, recorded code out ---------*- C++ -*-===//

#ifndef JITSIGHT_CODE_H
#define JITSIGHT_CODE_H

#include "jitsight/Export.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <memory>

namespace jitsight {

/// The source of the bytes from Offset up to the next entry, or the end.
struct SourceLine {
  uint32_t Offset = 0;
  uint32_t Line = 0; ///< 0 for code that belongs to no line.
  llvm::StringRef File;
};

/// A view of one function in this process. It owns nothing.
struct Code {
  /// The function where it runs: data() is its address.
  llvm::ArrayRef<uint8_t> Bytes;
  llvm::StringRef Name;
  llvm::StringRef Symbol;
  llvm::StringRef Tier;
  llvm::StringRef Label;
  llvm::StringRef Object;
  bool IsStub = false;
  /// In any order. Of several at one offset, the last holds.
  llvm::ArrayRef<SourceLine> Lines;
  /// One CIE and one FDE as in .eh_frame. The FDE describes the whole function;
  /// its own address fields are not used. It is for profilers, and is not
  /// registered for exceptions.
  llvm::ArrayRef<uint8_t> EHFrame;
};

/// Records code that has no object file. Call it once the bytes are final, and
/// before they run. Only Bytes and one of Name and Symbol are required. The
/// bytes must stay readable until removeCode(); all else is copied.
///
/// Fails, and records nothing, if the code has no name, is empty or 2 GiB or
/// more, cannot be read, overlaps live code, or has a line past its end or a
/// malformed EHFrame.
JITSIGHT_API llvm::Error addCode(const Code &C);

/// Forgets the code that addCode() recorded at \p Start. Call it before the
/// memory is freed.
JITSIGHT_API llvm::Error removeCode(const void *Start);

/// An output of the host's own. It is told of this process's code, one object
/// to a call, sorted by address.
///
/// Calls come one at a time, on the linking thread, under JITSight's lock. A
/// sink may use the functions of Query.h. It must not throw, use a JIT, add or
/// remove code or sinks, change a setting, or wait for a thread that does.
class Sink {
public:
  virtual ~Sink() = default;

  /// Whether Code::Lines and Code::EHFrame are worth gathering. Asked once.
  virtual bool needsDetails() const { return false; }

  /// An error becomes one warning, and the sink is not called again.
  virtual llvm::Error notifyAdded(llvm::ArrayRef<Code> Functions) = 0;

  /// The bytes may already be gone: use their address and size only.
  virtual void notifyRemoved(llvm::ArrayRef<Code> /*Functions*/) {}
};

/// Adds \p S, and first tells it of all live code.
JITSIGHT_API void addSink(std::shared_ptr<Sink> S);

/// Once this returns, \p S is not called again.
JITSIGHT_API void removeSink(const Sink &S);

} // namespace jitsight

#endif // JITSIGHT_CODE_H
