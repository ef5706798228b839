//===- TableJSON.cpp - Tables and comparisons for programs ----------------===//

#include "Profile/Warnings.h"
#include "Views/Comparison.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace jitsight::tool {

static void writeUnit(const Profile &P, json::OStream &J) {
  J.attribute("unit", P.isTimed() ? "ns" : P.Event);
}

static void writeWhole(const Profile &P, uint64_t Whole, json::OStream &J) {
  J.attribute("samples", P.SampleCount);
  J.attribute("total", Whole);
}

static void writeIdentity(const Profile &P, const Table::Row &R, Grouping By,
                          json::OStream &J) {
  J.attribute("name", R.Name);
  if (R.Function != Profile::None || !R.SourceName.empty())
    J.attribute("source_name", R.sourceName());
  if (R.Function != Profile::None || By == Grouping::Object) {
    J.attribute("tier", R.group());
    J.attribute("label", R.Label);
  }
  const SourcePlace &Where = P.Places[R.Place];
  if (By == Grouping::Line) {
    J.attribute("file", Where.File);
    J.attribute("line", Where.Line);
  }
  if (By == Grouping::Line || (By == Grouping::Function && P.IsMyCode))
    J.attribute("inlined", Where.Inlined);
}

static void writeCallees(const Profile &P, const Table::Row &R,
                         json::OStream &J) {
  J.attributeArray("callees", [&] {
    for (const Table::Callee &C : R.Callees)
      J.object([&] {
        J.attribute("source_name", P.Functions[C.Function].sourceName());
        J.attribute("kind", nameOf(C.Does));
        J.attribute("self", C.Weight);
      });
  });
}

static void writeWeights(const Table::Row &R, Grouping By, json::OStream &J) {
  J.attribute("self", R.Self);
  J.attribute("total", R.Total);
  if (hasCompileTime(By))
    J.attribute("compile", R.Compile);
  J.attribute("samples", R.Samples);
}

void printTableJSON(const Profile &P, const Table &T, unsigned Top,
                    raw_ostream &OS) {
  json::OStream J(OS, /*IndentSize=*/1);
  auto WriteRow = [&](const Table::Row &R) {
    writeIdentity(P, R, T.By, J);
    if (R.Function != Profile::None)
      J.attribute("object", R.Object);
    if (R.Thread != Profile::None) {
      J.attribute("pid", P.Threads[R.Thread].Pid);
      J.attribute("tid", P.Threads[R.Thread].Tid);
    }
    if (T.By == Grouping::Function || hasCompileTime(T.By))
      J.attribute("size", R.Size);
    writeWeights(R, T.By, J);
    if (R.Nearest)
      J.attribute("nearest", R.Nearest);
    if (!R.Callees.empty())
      writeCallees(P, R, J);
  };
  J.object([&] {
    writeUnit(P, J);
    writeWhole(P, T.Whole, J);
    J.attribute("warnings", warningsOf(&P));
    J.attributeArray("rows", [&] {
      for (const Table::Row &R :
           ArrayRef(T.Rows).take_front(Top ? Top : SIZE_MAX))
        J.object([&] { WriteRow(R); });
    });
  });
  OS << '\n';
}

void printComparisonJSON(const Profile &Old, const Profile &New,
                         const Comparison &C, unsigned Top, raw_ostream &OS) {
  json::OStream J(OS, /*IndentSize=*/1);
  auto WriteSide = [&](StringRef Key, const std::optional<Table::Row> &Side) {
    if (Side)
      J.attributeObject(Key, [&] { writeWeights(*Side, C.By, J); });
    else
      J.attribute(Key, nullptr);
  };
  auto WriteRow = [&](const Comparison::Row &R) {
    writeIdentity(R.New ? New : Old, R.latest(), C.By, J);
    if (!R.oldName().empty())
      J.attribute("old_name", R.oldName());
    if (R.latest().Function != Profile::None)
      J.attribute("object", R.latest().Object);
    J.attribute("self", R.change(&Table::Row::Self));
    J.attribute("total", R.change(&Table::Row::Total));
    if (hasCompileTime(C.By))
      J.attribute("compile", R.change(&Table::Row::Compile));
    WriteSide("old", R.Old);
    WriteSide("new", R.New);
  };
  J.object([&] {
    writeUnit(New, J);
    J.attributeObject("old", [&] { writeWhole(Old, C.OldWhole, J); });
    J.attributeObject("new", [&] { writeWhole(New, C.NewWhole, J); });
    J.attribute("warnings", warningsOf({&Old, &New}));
    J.attributeArray("rows", [&] {
      for (const Comparison::Row &R :
           ArrayRef(C.Rows).take_front(Top ? Top : SIZE_MAX))
        J.object([&] { WriteRow(R); });
    });
  });
  OS << '\n';
}

} // namespace jitsight::tool
