//===- Runtime.h - The one recorder of a process ----------------*- C++ -*-===//
//
// How Capture, API and Loader reach the recorder, whichever copy of the library
// has it. It starts on first use, with the settings of the environment.
//
// A function may wait while another thread writes a file or runs a sink, so
// call none under ORC's session lock unless it is marked as quick.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_RUNTIME_RUNTIME_H
#define JITSIGHT_LIB_RUNTIME_RUNTIME_H

#include "Model/Output.h"
#include "Runtime/Table.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace jitsight::runtime {

// Settings and warnings

/// Applies the default outputs of \p Who, and the values of flags.
void start(Role Who, llvm::ArrayRef<FlagValue> Flags = {});
/// Says that this copy has the API, so names are wanted with no output on. It
/// does not start the recorder.
void announceQueries();
/// Visits the flag of each setting, the name of its value, and its help.
void forEachFlag(
    llvm::function_ref<void(const char *, const char *, const char *)> Visit);
llvm::Error setOption(llvm::StringRef Name, llvm::StringRef Value);
void setWarningHandler(std::function<void(llvm::StringRef)> Handler);

[[gnu::cold]] void warn(const llvm::Twine &Message);
/// Warns unless some copy has warned of \p Topic before.
[[gnu::cold]] void warnOnce(llvm::StringRef Topic, const llvm::Twine &Message);

// Code

/// Quick.
AdditionSet additions();
/// The next object that has a function \p Symbol took \p Time to generate.
/// Quick.
void noteCodegen(llvm::StringRef Symbol, uint64_t Time);

/// Call before memory is allocated for a link.
NeedSet beginLink();
/// Call before and after a link whose NeedSet has Debugger.
void syncDebugger(DebuggerInterface Interface);

/// Call when the memory is final and before the code can run. Functions with no
/// name get one from their symbol; afterwards \p Code is good only for its
/// addresses. New code replaces what it overlaps, but raw code is refused: then
/// the result is the address of a function in its way, and otherwise 0.
uint64_t add(OwnerKey Owner, const void *JITDylib, CodeObject &Code);

/// Removes the code and the labels of \p Owner.
void remove(OwnerKey Owner);
/// Removes each object that has a function with a byte in [Start, End). Where
/// there is none, it is async-signal-safe and does not start the recorder.
void removeRange(uint64_t Start, uint64_t End);
/// Returns false unless raw code starts at \p Address.
bool removeRaw(uint64_t Address);
/// The memory of the object that begins at \p Address is about to be freed.
/// Code that never \p CouldRun also leaves the statistics and the files.
void releaseMemory(uint64_t Address, bool CouldRun);
/// Quick.
void transfer(OwnerKey To, OwnerKey From);

/// If the first object of \p Owner is provisional, writes it again with the
/// bytes that it has now. Returns false if \p Owner has no object.
bool refreshCode(OwnerKey Owner);
/// \p Start is 0 for an object with no functions. Quick.
bool hasObject(OwnerKey Owner, uint64_t Start);

/// Writes a file into the folder of the process, unless it has done so before,
/// and returns its path. One \p Name always stands for the same \p Contents.
llvm::Expected<std::string> saveFile(llvm::StringRef Name,
                                     llvm::StringRef Contents);

// Labels and observers. All are quick.

/// \p Key is a tracker's or a JITDylib's. Returns whether it had a tier or a
/// label before.
bool setLabel(OwnerKey Key, LabelKind Kind, llvm::StringRef Value);
/// Copies to \p Code the labels of its tracker, or else of its JITDylib.
void applyLabels(OwnerKey Tracker, const void *JITDylib, CodeObject &Code);

/// Each link, and each layer, has one observer: the first that asks. Returns
/// false if \p Subject has one already.
bool observe(const void *Subject, const void *Observer, void *State = nullptr);
bool isObserved(const void *Subject);
/// Null unless \p Subject is observed by \p Observer.
void *stateOf(const void *Subject, const void *Observer);
/// Does nothing unless \p Observer has \p Subject, with \p State if that is
/// given. Returns the state that it had.
void *stopObserving(const void *Subject, const void *Observer,
                    void *State = nullptr);

// Queries. All are quick, but for the time that their own answer takes.

/// These two are async-signal-safe, and do not start the recorder.
bool findAddress(uint64_t Address, AddressInfo &Info);
bool overlaps(uint64_t Start, uint64_t End);

std::optional<FunctionInfo> describeAddress(uint64_t Address);
std::optional<FunctionInfo> describeSymbol(const SymbolQuery &Query);
Totals getTotals();
/// \p Key is spelled exactly as in Figures.cpp.
std::optional<uint64_t> getFigure(llvm::StringRef Key);
/// Visits each group's name, its totals, and its figure \p Key or 0.
void forEachGroup(
    GroupBy By, llvm::StringRef Key,
    llvm::function_ref<void(llvm::StringRef, const Totals &, uint64_t)> Visit);
void printStatistics(StatisticsFormat Format, llvm::raw_ostream &OS);

// Outputs

/// Does nothing if \p Id has an output. Only addNeeds(), add(), remove() and
/// finish() are called, and without times. The text of an error is the warning,
/// and nothing is called after it.
void addOutput(const void *Id, std::unique_ptr<Output> O);
void removeOutput(const void *Id);

constexpr int MaxCrashSeconds = 7;

/// For a signal handler: has a copy of the process finish the outputs and then
/// call \p Afterwards, and waits for it up to MaxCrashSeconds.
void finishInCopy(Callback<> Afterwards);

} // namespace jitsight::runtime

#endif // JITSIGHT_LIB_RUNTIME_RUNTIME_H
