//===- ProfileFile.cpp - A profile as JSON --------------------------------===//
//
// Each table is one flat array, row after row, which is several times smaller
// and quicker to read than an object for each row. None is written as -1.
//
//===----------------------------------------------------------------------===//

#include "Store/ProfileFile.h"
#include "Support/Messages.h"

#include "Model/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace jitsight::tool {

namespace {

// Each table's columns, for reading and writing alike.
template <typename V> void columns(Profile::Thread &T, V &&Visit) {
  Visit(T.Pid, T.Tid, T.Name, T.ProcessName);
}
template <typename V> void columns(Profile::Object &O, V &&Visit) {
  Visit(O.Name, O.Tier, O.Label, O.Id, O.Linker, O.Time, O.CodegenTime,
        O.LinkTime);
}
template <typename V> void columns(SourcePlace &W, V &&Visit) {
  Visit(W.Inlined, W.File, W.Line);
}
template <typename V> void columns(Profile::Span &S, V &&Visit) {
  Visit(S.Offset, S.Chain);
}
/// Marks a string that is not text.
struct Base64 {
  std::string &Bytes;
};
template <typename V> void columns(Profile::Function &F, V &&Visit) {
  Base64 Code{F.Code};
  Visit(F.Name, F.Tier, F.Label, F.Object, F.Size, F.IsJIT, F.IsStub, F.Owner,
        F.Address, F.Machine, Code, F.Spans, F.NameAt);
}
template <typename V> void columns(Profile::Frame &F, V &&Visit) {
  Visit(F.Owner, F.Offset, F.Where);
}
template <typename V> void columns(Profile::Node &N, V &&Visit) {
  Visit(N.Frame, N.Caller);
}
template <typename V> void columns(Profile::Stack &S, V &&Visit) {
  Visit(S.Leaf, S.Cause);
}
template <typename V> void columns(Profile::Sample &S, V &&Visit) {
  Visit(S.Time, S.Weight, S.Thread, S.Stack);
}

template <typename P, typename V> void tables(P &Whole, V &&Visit) {
  Visit("threads", Whole.Threads);
  Visit("objects", Whole.Objects);
  Visit("functions", Whole.Functions);
  Visit("places", Whole.Places);
  Visit("frames", Whole.Frames);
  Visit("nodes", Whole.Nodes);
  Visit("stacks", Whole.Stacks);
  Visit("samples", Whole.Samples);
}

struct CellWriter {
  json::OStream &J;

  template <typename... Ts> void operator()(const Ts &...Cells) {
    (write(Cells), ...);
  }
  template <typename T> void write(const T &Number) { J.value(Number); }
  void write(uint32_t N) { J.value(N == Profile::None ? -1 : int64_t(N)); }
  void write(Profile::Cut Cause) { J.value(static_cast<int>(Cause)); }
  void write(StringRef Text) { J.value(Text); }
  void write(const std::string &Text) { write(StringRef(Text)); }
  void write(const Base64 &B) { J.value(encodeBase64(B.Bytes)); }
  void write(const SmallVector<Profile::Index, 2> &Chain) {
    J.value(json::Array(Chain));
  }
  void write(const std::map<uint64_t, std::string> &Names) {
    J.array([&] {
      for (const auto &[Address, Name] : Names)
        (*this)(Address, Name);
    });
  }
  template <typename T> void write(const std::vector<T> &Rows) {
    J.array([&] {
      for (const T &Row : Rows)
        columns(const_cast<T &>(Row), *this);
    });
  }
};

/// Takes cells off the front of an array.
class CellReader {
public:
  /// Strings are saved in \p P.
  explicit CellReader(const Profile &P) : P(P) {}

  template <typename... Ts> void operator()(Ts &...Out) {
    IsGood = IsGood && (take(Out) && ...);
  }

  template <typename T> bool read(const json::Value &V, std::vector<T> &Rows) {
    Rows.clear();
    return readRows(V, [&](CellReader &R) { columns(Rows.emplace_back(), R); });
  }

private:
  /// Calls \p ReadRow until \p V is used up.
  bool readRows(const json::Value &V,
                function_ref<void(CellReader &)> ReadRow) {
    CellReader R(P);
    R.Cells = V.getAsArray();
    if (!R.Cells)
      return false;
    while (R.IsGood && R.Next < R.Cells->size())
      ReadRow(R);
    return R.IsGood;
  }

  template <typename T> bool take(T &Out) {
    if (Next == Cells->size())
      return false;
    return read((*Cells)[Next++], Out);
  }

  template <typename From, typename To>
  static bool assign(std::optional<From> Value, To &Out) {
    Out = static_cast<To>(Value.value_or(From()));
    return Value && static_cast<From>(Out) == *Value;
  }

  template <typename T> static bool read(const json::Value &V, T &Number) {
    return assign(V.getAsInteger(), Number);
  }
  static bool read(const json::Value &V, uint64_t &Number) {
    return assign(V.getAsUINT64(), Number);
  }
  static bool read(const json::Value &V, uint32_t &Number) {
    Number = Profile::None;
    return V.getAsInteger() == -1 || assign(V.getAsInteger(), Number);
  }
  static bool read(const json::Value &V, bool &Flag) {
    return assign(V.getAsBoolean(), Flag);
  }
  static bool read(const json::Value &V, std::string &Text) {
    Text = printable(V.getAsString().value_or(""));
    return V.getAsString().has_value();
  }
  bool read(const json::Value &V, StringRef &Text) {
    Text = P.save(V.getAsString().value_or(""));
    return V.getAsString().has_value();
  }
  static bool read(const json::Value &V, Base64 &B) {
    std::vector<char> Bytes;
    if (!V.getAsString() || errorToBool(decodeBase64(*V.getAsString(), Bytes)))
      return false;
    B.Bytes.assign(Bytes.begin(), Bytes.end());
    return true;
  }
  bool read(const json::Value &V, SmallVector<Profile::Index, 2> &Chain) {
    return readRows(V, [&](CellReader &R) { R(Chain.emplace_back()); });
  }
  bool read(const json::Value &V, std::map<uint64_t, std::string> &Names) {
    return readRows(V, [&](CellReader &R) {
      uint64_t Address = 0;
      R(Address);
      R(Names[Address]);
    });
  }

  const Profile &P;
  const json::Array *Cells = nullptr;
  size_t Next = 0;
  bool IsGood = true;
};

} // namespace

void writeProfile(const Profile &P, raw_ostream &OS) {
  json::OStream J(OS);
  J.object([&] {
    J.attribute("version", RecordingVersion);
    J.attribute("command", P.CommandLine);
    J.attribute("event", P.Event);
    J.attribute("stack_bytes", P.StackBytes);
    J.attribute("date", P.Date);
    J.attribute("ir", P.AskedForIR);
    J.attribute("lines", P.AskedForLines);
    J.attribute("timer", P.IsFromTimer);
    J.attribute("warnings", P.Warnings);
    J.attributeArray("nearest_places", [&] {
      for (auto [I, Where] : enumerate(P.Places))
        if (Where.IsNearest)
          J.value(I);
    });
    J.attributeObject("function_types", [&] {
      for (auto [I, F] : enumerate(P.Functions))
        if (!F.Types.empty())
          J.attribute(std::to_string(I), F.Types);
    });
    tables(P, [&](StringRef Key, const auto &Rows) {
      J.attributeBegin(Key);
      CellWriter{J}.write(Rows);
      J.attributeEnd();
    });
    J.attributeObject("sources", [&] {
      for (const auto &[Path, Text] : P.Sources)
        J.attribute(Path, StringRef(Text));
    });
  });
}

static bool indicesAreInRange(const Profile &P) {
  bool IsGood = !P.Places.empty();
  auto Check = [&](Profile::Index I, size_t Size) { IsGood &= I < Size; };
  auto CheckOptional = [&](Profile::Index I, size_t Size) {
    IsGood &= I < Size || I == Profile::None;
  };
  for (const Profile::Object &O : P.Objects)
    CheckOptional(O.Linker, P.Threads.size());
  for (const Profile::Function &F : P.Functions) {
    CheckOptional(F.Owner, P.Objects.size());
    for (const Profile::Span &S : F.Spans)
      for (Profile::Index Where : S.Chain)
        Check(Where, P.Places.size());
  }
  for (const Profile::Frame &F : P.Frames) {
    Check(F.Owner, P.Functions.size());
    Check(F.Where, P.Places.size());
  }
  for (auto [I, N] : enumerate(P.Nodes)) {
    Check(N.Frame, P.Frames.size());
    CheckOptional(N.Caller, I);
  }
  for (const Profile::Stack &S : P.Stacks) {
    Check(S.Leaf, P.Nodes.size());
    IsGood &= S.Cause <= Profile::Cut::Last;
  }
  for (const Profile::Sample &S : P.Samples) {
    Check(S.Thread, P.Threads.size());
    Check(S.Stack, P.Stacks.size());
  }
  return IsGood;
}

/// The columns of a version are fixed, so what few rows have stands apart.
static void readRareCells(const json::Object &Root, Profile &P) {
  if (const json::Array *Nearest = Root.getArray("nearest_places"))
    for (const json::Value &Each : *Nearest)
      if (uint64_t I = Each.getAsUINT64().value_or(-1); I < P.Places.size())
        P.Places[I].IsNearest = true;
  if (const json::Object *Types = Root.getObject("function_types"))
    for (const auto &[Key, Text] : *Types)
      if (size_t I = 0;
          !StringRef(Key).getAsInteger(10, I) && I < P.Functions.size())
        P.Functions[I].Types = printable(Text.getAsString().value_or(""));
}

Expected<Profile> readProfile(const json::Value &V) {
  const json::Object *Root = V.getAsObject();
  if (!Root || !Root->get("version"))
    return readProfileVersion1(V);
  if (Root->getInteger("version") != RecordingVersion)
    return fail("its version is unknown");

  Profile P;
  P.CommandLine = printable(Root->getString("command").value_or(""));
  P.Event = printable(Root->getString("event").value_or(""));
  P.StackBytes = Root->getInteger("stack_bytes").value_or(0);
  P.Date = Root->getInteger("date").value_or(0);
  P.AskedForIR = Root->getBoolean("ir").value_or(false);
  P.AskedForLines = Root->getBoolean("lines").value_or(false);
  P.IsFromTimer = Root->getBoolean("timer").value_or(false);
  if (const json::Array *Warnings = Root->getArray("warnings"))
    for (const json::Value &Each : *Warnings)
      if (std::optional<StringRef> Text = Each.getAsString())
        P.addWarning(*Text);
  StringRef Bad;
  tables(P, [&](StringRef Key, auto &Rows) {
    const json::Value *Table = Root->get(Key);
    if (!Table || !CellReader(P).read(*Table, Rows))
      Bad = Key;
  });
  if (!Bad.empty())
    return fail("its " + Bad + " cannot be read");
  if (!indicesAreInRange(P))
    return fail("it refers to a part that is not there");
  if (const json::Object *Sources = Root->getObject("sources"))
    for (const auto &[Path, Text] : *Sources)
      P.Sources[printable(Path)] = Text.getAsString().value_or("").str();
  readRareCells(*Root, P);
  P.sumSamples();
  return P;
}

} // namespace jitsight::tool
