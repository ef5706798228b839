//===- Instance.cpp - One recorder, however many copies of the code -------===//
//
// A host may link the library, perhaps into several hidden libraries, and load
// the plugin as well. Symbols cannot bring these copies together, so each has
// an ELF note that points to its slot, and they find each other through the
// program headers. A copy with a note of another type has a recorder of its
// own, and writes a dump in a folder of its own, which perf accepts.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Instance.h"
#include "Format/Wire.h"
#include "Runtime/Recorder.h"
#include "Runtime/Runtime.h"
#include "Support/Bytes.h"

#include <dlfcn.h>
#include <link.h>

using namespace llvm;

namespace jitsight::runtime {

struct Slot {
  std::atomic<const Table *> Owner;
  /// Whether the copy has the query functions of the API.
  std::atomic<bool> AnswersQueries;
};

extern "C" {
[[gnu::used, gnu::visibility("hidden")]] Slot JITSightSlot = {nullptr, false};
}

/// Type 1 is that of release 0.1, whose copies share raw memory.
static constexpr uint32_t NoteType = 2;

asm(R"(
  .pushsection .note.jitsight, "a", %note
  .balign 4
  .long 9, 4, 2
  .asciz "JITSight"
  .balign 4
  .long JITSightSlot - .
  .popsection
)");

/// The owner is the one to act on a fork and at exit.
static std::atomic<bool> IsOwner{false};

static Slot *slotIn(uintptr_t Notes, size_t Size) {
  const StringRef Owner("JITSight", sizeof("JITSight"));
  for (uintptr_t End = Notes + Size; Notes + sizeof(ElfW(Nhdr)) <= End;) {
    const auto *Note = reinterpret_cast<const ElfW(Nhdr) *>(Notes);
    uintptr_t Body = Notes + sizeof(*Note) + alignTo<4>(Note->n_namesz);
    Notes = Body + alignTo<4>(Note->n_descsz);
    if (Notes <= End && Note->n_type == NoteType &&
        Owner ==
            StringRef(reinterpret_cast<const char *>(Note + 1), Note->n_namesz))
      return reinterpret_cast<Slot *>(
          Body + loadValue<int32_t>(reinterpret_cast<const void *>(Body)));
  }
  return nullptr;
}

/// Visits the slot of each compatible copy, in the order of loading.
static void forEachSlot(function_ref<void(Slot &)> Visit) {
  dl_iterate_phdr(
      [](dl_phdr_info *Module, size_t, void *Context) {
        for (const auto &Header :
             ArrayRef(Module->dlpi_phdr, Module->dlpi_phnum)) {
          if (Header.p_type != PT_NOTE || Header.p_align != 4)
            continue;
          if (Slot *S =
                  slotIn(Module->dlpi_addr + Header.p_vaddr, Header.p_memsz))
            (*static_cast<decltype(Visit) *>(Context))(*S);
        }
        return 0;
      },
      &Visit);
}

/// The recorder holds objects and handlers whose code is in this copy.
static void preventUnloading() {
  Dl_info Info;
  if (dladdr(&JITSightSlot, &Info) && Info.dli_fname &&
      !dlopen(Info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
    dlerror(); // The main program, which stays anyway.
}

/// Lets findAddress() work in a copy that is loaded after the recorder began.
[[gnu::constructor(102)]] static void adoptOwner() {
  forEachSlot([](Slot &S) {
    if (const Table *Owner = S.Owner.load())
      JITSightSlot.Owner.store(Owner);
  });
}

/// A host's fork handler may take a lock that it holds while it links, so ours
/// must be taken later. Handlers that are registered earlier run later.
[[gnu::constructor(102)]] static void registerForkHandlers() {
  static thread_local bool IsHeld;
  pthread_atfork(
      [] {
        IsHeld = IsOwner;
        if (IsHeld)
          ownRecorder().beforeFork();
      },
      [] {
        if (IsHeld)
          ownRecorder().afterForkInParent();
      },
      [] {
        if (IsHeld)
          ownRecorder().afterForkInChild();
      });
}

/// This runs after the host's atexit handlers and static destructors, which may
/// still link code.
[[gnu::destructor]] static void finishRecorder() {
  if (!IsOwner)
    return;
  Recorder::Lock Guard = ownRecorder().lock();
  if (ownRecorder().mayFinish())
    ownRecorder().finishOutputs();
}

const Table *tableIfStarted() {
  return JITSightSlot.Owner.load(std::memory_order_acquire);
}

/// Threads and copies may race to here. The first slot decides.
static void electOwner() {
  const Table *Mine = &prepareOwnTable(), *Winner = nullptr;
  bool HasWon = false, HasQueries = false;
  auto Offer = [&](Slot &S) {
    const Table *Existing = nullptr, *Candidate = Winner ? Winner : Mine;
    bool IsTaken = S.Owner.compare_exchange_strong(Existing, Candidate);
    HasWon |= IsTaken && !Winner;
    Winner = IsTaken ? Candidate : Existing;
    HasQueries |= S.AnswersQueries;
  };
  forEachSlot(Offer);
  Offer(JITSightSlot);
  if (HasWon) {
    IsOwner = true;
    reportWrongSettings();
  }
  if (HasQueries)
    Winner->Start(Role::Library, nullptr, 0);
}

template <typename Result, typename... Args>
static Result standIn(Args... /*Ignored*/) {
  warnOnce("table", "an older copy of JITSight records this process, and "
                    "lacks a function that a newer one has called; give all "
                    "copies the same release");
  return Result();
}

Table completeTable(const Table &Owner) {
  Table Whole;
#define JITSIGHT_TABLE_FUNCTION(Version, Name, Result, Parameters)             \
  Whole.Name = standIn;
#include "Runtime/Table.def"
  std::memcpy(&Whole, &Owner, std::min(Owner.Size, sizeof(Whole)));
  return Whole;
}

[[gnu::cold, gnu::noinline]] static const Table &
connect(std::atomic<const Table *> &Known) {
  ErrnoKeeper Errno;
  preventUnloading();
  adoptOwner();
  if (!tableIfStarted())
    electOwner();
  const Table *Owner = tableIfStarted();
  if (Owner->Size < sizeof(Table))
    Owner = new Table(completeTable(*Owner));
  Known.store(Owner, std::memory_order_release);
  return *Owner;
}

const Table &table() {
  static std::atomic<const Table *> Known{nullptr};
  const Table *T = Known.load(std::memory_order_acquire);
  return T ? *T : connect(Known);
}

void announceQueries() {
  JITSightSlot.AnswersQueries = true;
  if (const Table *Owner = tableIfStarted())
    Owner->Start(Role::Library, nullptr, 0);
}

static void encodeObject(const void *Object, Callback<Text> Result) {
  SmallVector<char, 0> Bytes;
  encode(*static_cast<const CodeObject *>(Object), Destination::OtherCopy,
         Bytes);
  Result(StringRef(Bytes.data(), Bytes.size()));
}

SharedObject share(const CodeObject &Code) {
  return {const_cast<CodeObject *>(&Code), encodeObject};
}

void withObject(SharedObject Shared, function_ref<void(CodeObject &)> Use) {
  if (Shared.Encode == encodeObject)
    return Use(*static_cast<CodeObject *>(Shared.Object));
  Shared.Encode(Shared.Object, [&](Text Bytes) {
    CodeObject Code;
    if (Error E = decode(Bytes.str(), Destination::OtherCopy, Code))
      warnOnce("wire", "an object from another copy of JITSight in this "
                       "process is lost, since " +
                           toString(std::move(E)) +
                           "; give all copies the same release");
    else
      Use(Code);
  });
}

} // namespace jitsight::runtime
