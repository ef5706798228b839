//===- Julia.cpp - Julia's names, files and runtime -----------------------===//
//
// A symbol is "<calling convention>_<function>_<counter>", in JIT code and in
// the images of the system and of packages alike.
//
//===----------------------------------------------------------------------===//

#include "Languages/Languages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

static bool consumeCounter(StringRef &Name, char Separator) {
  auto [Rest, Number] = Name.rsplit(Separator);
  if (Number.empty() || !all_of(Number, isDigit))
    return false;
  Name = Rest;
  return true;
}

/// An image has "pushNOT." for "push!", and two hex digits for rarer signs.
static std::string undoSafeName(StringRef Name) {
  static constexpr std::pair<StringLiteral, char> Signs[] = {
      {"SP", ' '},  {"NOT", '!'},  {"DQT", '"'}, {"YY", '#'},  {"REM", '%'},
      {"AND", '&'}, {"SQT", '\''}, {"LPR", '('}, {"RPR", ')'}, {"MUL", '*'},
      {"SUM", '+'}, {"SUB", '-'},  {"DOT", '.'}, {"DIV", '/'}, {"COL", ':'},
      {"LT", '<'},  {"EQ", '='},   {"GT", '>'},  {"QQ", '?'},  {"AT", '@'},
      {"LBR", '['}, {"RDV", '\\'}, {"RBR", ']'}, {"POW", '^'}, {"TIC", '`'},
      {"LCR", '{'}, {"OR", '|'},   {"RCR", '}'}, {"TLD", '~'}, {"2C", ','},
      {"3B", ';'}};
  std::string Text;
  for (size_t Dot = 0; (Dot = Name.find('.')) != StringRef::npos;
       Name = Name.drop_front(Dot + 1)) {
    StringRef Part = Name.take_front(Dot);
    const auto *Sign = find_if(
        Signs, [&](const auto &S) { return Part.consume_back(S.first); });
    Text += Part;
    Text += Sign == std::end(Signs) ? '.' : Sign->second;
  }
  return Text + Name.str();
}

/// "#sort!#19" is the body of a method with keywords, and "#5" and "#sort!##0"
/// are anonymous.
static std::string undoLowering(StringRef Name) {
  if (!Name.consume_front("#"))
    return Name.str();
  auto [Outer, Rest] = Name.split('#');
  if (all_of(Outer, isDigit))
    return "anonymous function";
  return (Rest.starts_with("#") ? "anonymous function in " : "") + Outer.str();
}

static std::optional<WrittenName> readJulia(StringRef Name, bool IsJIT) {
  // An image has a numbered copy for each further kind of CPU.
  consumeCounter(Name, '.');
  if (Name.starts_with("tojlinvoke") ||
      (Name.starts_with("j_") && Name.ends_with("_gfthunk")))
    return WrittenName{"wrapper of a dynamic call"};
  Name.consume_back("_got");
  if (!consumeCounter(Name, '_'))
    return std::nullopt;

  auto [Convention, Safe] = Name.split('_');
  std::string Written = undoLowering(IsJIT ? Safe.str() : undoSafeName(Safe));
  if (is_contained({"julia", "japi1", "japi3"}, Convention) && !Safe.empty())
    return WrittenName{Written, Author::ByLine};
  if (Convention == "jlplt")
    return WrittenName{Written + "@plt"};
  if (is_contained({"jfptr", "jlcapi", "j", "j1", "j3"}, Convention))
    return WrittenName{"wrapper of " + Written};
  return std::nullopt;
}

static std::optional<std::string> readInlinedJulia(StringRef Name) {
  if (Name.consume_back(";") || Name.starts_with("#"))
    return undoLowering(Name);
  return std::nullopt;
}

static bool isJuliaLibrary(StringRef Path) {
  using namespace sys::path;
  if (!Path.ends_with(".jl"))
    return false;
  // include() makes every path absolute. Base has paths from its own folder.
  if (is_relative(Path) || Path.contains("/share/julia/") ||
      Path.contains("/JuliaSyntax/src/"))
    return true;
  // A depot has each package in packages/<name>/<five letters or digits>/.
  auto [Hash, Rest] =
      Path.rsplit("/packages/").second.split('/').second.split('/');
  return Hash.size() == 5 && all_of(Hash, isAlnum) &&
         is_contained({"src", "ext", "deps", "lib"}, Rest.split('/').first);
}

constexpr Language::Routine JuliaRoutines[] = {
    {"ijl_apply_generic", Service::Dispatch},
    {"ijl_invoke", Service::Dispatch},
    {"ijl_gc_small_alloc", Service::Allocation},
    {"ijl_gc_pool_alloc", Service::Allocation},
    {"ijl_gc_big_alloc", Service::Allocation},
    {"ijl_gc_managed_malloc", Service::Allocation},
    {"ijl_alloc_", Service::Allocation},
    {"jl_alloc_", Service::Allocation},
    {"ijl_box_", Service::Allocation},
    {"ijl_gc_collect", Service::Collection},
    {"jl_safepoint_wait_gc", Service::Collection},
    {"jl_parallel_gc_threadfun", Service::Collection},
    {"jl_concurrent_gc_threadfun", Service::Collection},
    {"jl_compile_method_internal", Service::Compiling},
    {"jl_type_infer", Service::Compiling},
};

constexpr Language Julia = {
    [](StringRef Name, StringRef Object) {
      return Name.starts_with("jfptr_") || Object.starts_with("libjulia");
    },
    readJulia, readInlinedJulia, isJuliaLibrary, JuliaRoutines};

} // namespace jitsight::tool
