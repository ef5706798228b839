//===- Numba.cpp - Numba's names, and its source lines --------------------===//
//
// Numba mangles "module.function" as C++ would "module::function", with "_xx"
// for each byte that an identifier of C cannot have.
//
//===----------------------------------------------------------------------===//

#include "Languages/Languages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Regex.h"

#include <cstdlib>

using namespace llvm;

namespace jitsight::tool {

/// The character that \p Text starts with as escapes, or nothing.
static std::string escapedCharacter(StringRef Text) {
  std::string Bytes;
  uint8_t Byte = 0;
  while (Text.size() >= 3 && Text[0] == '_' && !isUpper(Text[1]) &&
         !isUpper(Text[2]) && tryGetHexFromNibbles(Text[1], Text[2], Byte)) {
    Bytes += static_cast<char>(Byte);
    Text = Text.drop_front(3);
    if (Bytes.size() < getNumBytesForUTF8(Bytes[0]))
      continue;
    const auto *Start = reinterpret_cast<const UTF8 *>(Bytes.data());
    return isLegalUTF8Sequence(Start, Start + Bytes.size()) ? Bytes : "";
  }
  return "";
}

/// An identifier has no signs, so unless \p HasSigns, "grid_2d" stays as it is.
static std::string undoEscapes(StringRef Text, bool HasSigns) {
  std::string Plain;
  while (!Text.empty()) {
    std::string C = escapedCharacter(Text);
    bool IsSign = C.size() == 1 && isPrint(C[0]) && !isAlnum(C[0]);
    if (C.size() > 1 || (HasSigns && IsSign)) {
      Plain += C;
      Text = Text.drop_front(3 * C.size());
    } else {
      Plain += Text.front();
      Text = Text.drop_front();
    }
  }
  return Plain;
}

static void replaceAll(std::string &Text, const Regex &Pattern, StringRef New) {
  for (std::string Last; Text != Last;)
    Text = Pattern.sub(New, Last = Text);
}

static std::string withoutAddresses(std::string Text) {
  static const Regex Address(" at 0x[0-9a-f]+|#[0-9a-f]{8,}|[0-9a-f]{40}");
  replaceAll(Text, Address, "");
  return Text;
}

/// As Numba prints them.
static std::string readTypes(StringRef Demangled) {
  static constexpr std::pair<StringLiteral, StringLiteral> Numbers[] = {
      {"unsigned long long", "uint64"},
      {"long long", "int64"},
      {"unsigned int", "uint32"},
      {"int", "int32"},
      {"unsigned short", "uint16"},
      {"short", "int16"},
      {"unsigned char", "uint8"},
      {"signed char", "int8"},
      {"double", "float64"},
      {"float", "float32"}};
  std::string Text;
  while (!Demangled.empty()) {
    StringRef Word = Demangled.take_front(Demangled.find_first_of("(<,>)"));
    if (Word.empty() || Word[0] == ' ')
      Word = Demangled.take_front();
    Demangled = Demangled.drop_front(Word.size());
    const auto *Number =
        find_if(Numbers, [&](const auto &N) { return N.first == Word; });
    Text += Number == std::end(Numbers) ? undoEscapes(Word, /*HasSigns=*/true)
                                        : Number->second.str();
  }
  static const Regex Array(
      "Array<([^<>,]+), ([0-9]+), ([A-Z]), mutable, aligned>");
  replaceAll(Text, Array, "array(\\1, \\2d, \\3)");
  return withoutAddresses(std::move(Text));
}

/// The parts of a dotted name. Wrappers keep theirs mangled, and so do the few
/// functions whose arguments are not those of any C++.
static SmallVector<StringRef> splitName(StringRef Name) {
  SmallVector<StringRef> Parts;
  if (!Name.consume_front("_ZN")) {
    Name.take_front(Name.find_first_of("[(")).split(Parts, "::");
    return Parts;
  }
  for (size_t Size = 0; !Name.consumeInteger(10, Size);
       Name = Name.substr(Size))
    Parts.push_back(Name.take_front(Size));
  return Parts;
}

/// What Numba makes of a part of a function is named for an address.
static StringRef nameOfGenerated(StringRef Part) {
  if (Part.starts_with("__numba_parfor_"))
    return "<parallel loop>";
  if (Part.starts_with("__numba_array_expr_"))
    return "<array expression>";
  return Part.starts_with("__numba_stencil_") ? "<stencil>" : "";
}

static std::optional<WrittenName> readNumba(StringRef Name, bool IsJIT) {
  if (!IsJIT || Name.starts_with("[") || isPythonTrampoline(Name))
    return std::nullopt;
  StringRef Role;
  if (Name.consume_front(".kernel."))
    return WrittenName{"scheduler of a parallel loop"};
  if (Name.consume_front("__ufunc__.") || Name.consume_front("__gufunc__."))
    Role = "ufunc of ";
  else if (Name.consume_front("cpython::") || Name.consume_front("cfunc.") ||
           Name.consume_front("finalize_"))
    Role = "wrapper of ";

  SmallVector<StringRef> Parts = splitName(Name);
  if (Parts.size() < 2)
    return WrittenName{withoutAddresses(Name.str())};
  // A wrapper counts as its function, since that is often inlined into it.
  WrittenName Result{Role.str(), Author::User};
  if (StringRef Generated = nameOfGenerated(Parts.back()); !Generated.empty()) {
    Result.Name += Generated;
    return Result;
  }
  bool IsDynamic = Parts[0] == "_3cdynamic_3e";
  if (Parts[0] == "numba" || IsDynamic)
    Result.By = Author::ByLine;
  ListSeparator Dot(".");
  for (StringRef Part : drop_begin(Parts, IsDynamic || Parts[0] == "__main__"))
    Result.Name += StringRef(Dot).str() +
                   undoEscapes(Part, /*HasSigns=*/Part.starts_with("_3c"));
  Result.Types = readTypes(Name.substr(Name.find('(')));
  return Result;
}

/// Its first ABI tag numbers the function.
static std::optional<std::string> readInlinedNumba(StringRef Name) {
  static const Regex Tag("\\[abi:v[0-9]+\\]\\[abi:|^_ZN.*B[0-9]v[0-9]+B");
  if ((!Name.contains("[abi:v") && !Name.starts_with("_ZN")) ||
      !Tag.match(Name))
    return std::nullopt;
  std::optional<WrittenName> Written = readNumba(Name, /*IsJIT=*/true);
  return Written ? std::optional(Written->Name) : std::nullopt;
}

constexpr Language::Routine NumbaRoutines[] = {
    {"Dispatcher_call", Service::Dispatch},
    {"NRT_MemInfo_alloc", Service::Allocation},
    {"NRT_MemInfo_call_dtor", Service::Allocation},
    {"NRT_Allocate", Service::Allocation},
    {"py::_DispatcherBase._compile_for_args", Service::Compiling},
    {"py::Dispatcher.compile", Service::Compiling},
    {"py::_compile_element_wise_function", Service::Compiling},
};

constexpr Language Numba = {
    [](StringRef Name, StringRef) {
      return Name == "NRT_decref" || Name.starts_with("cfunc._ZN");
    },
    readNumba, readInlinedNumba, nullptr, NumbaRoutines};

LineSupport lineSupport(StringRef Folder) {
  static constexpr StringLiteral Extension =
#include "NumbaLines.inc"
      ;
  std::string Path = Folder.str();
  if (const char *Others = getenv("PYTHONPATH"); Others && *Others)
    Path = Others + (":" + Path);
  return {{{"jitsight_numba.py", Extension},
           {"jitsight_numba-0.dist-info/METADATA",
            "Metadata-Version: 2.1\nName: jitsight-numba\nVersion: 0\n"},
           {"jitsight_numba-0.dist-info/entry_points.txt",
            "[numba_extensions]\ninit = jitsight_numba:init\n"}},
          {{"PYTHONPATH", Path},
           {"PYTHONPERFSUPPORT", "1"},
           // The user's cache has code without lines, and must not get ours.
           {"NUMBA_CACHE_DIR", (Folder + "/cache").str()}}};
}

} // namespace jitsight::tool
