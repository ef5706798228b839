//===- TimerRecordsTest.cpp -----------------------------------------------===//

#include "Launch/TimerRecords.h"
#include "Perf/Reader.h"

#include "llvm/Support/MemoryBuffer.h"

#include "gmock/gmock.h"

#include <sys/mman.h>

using namespace llvm;
using namespace jitsight::tool;
using jitsight::sampler::Message;

namespace {

TEST(TimerRecords, JoinsEachThreadsPartsAndDropsThoseOfALostSample) {
  perf::Session Session;
  perf::Event &Event = Session.Events.emplace_back();
  Event.StackBytes = MaxTimerStackBytes;
  Event.RegisterMask = jitsight::sampler::RegisterMask;
  Descriptor File(memfd_create("samples", 0));
  std::string Path = "/proc/self/fd/" + std::to_string(File.get());
  perf::StreamWriter Out(Path, Session);
  TimerRecords Records(Out, Event, /*Interval=*/1);

  auto M = std::make_unique<Message>();
  M->Pid = INT32_MAX;
  auto Post = [&](uint32_t Tid, Message::KindType Kind, unsigned Part,
                  char Fill) {
    M->Tid = Tid;
    M->Kind = Kind;
    M->Time += 1000000;
    M->WordsBefore = Part * Message::MaxWords;
    M->NumWords = Kind == Message::StackPart ? Message::MaxWords : 1;
    memset(M->Words, Fill, sizeof(M->Words));
    Records.add(*M);
  };
  Post(1, Message::StackPart, 0, 'a');
  Post(2, Message::StackPart, 0, 'x');
  Post(1, Message::StackPart, 1, 'b');
  Post(1, Message::Sample, 2, 'c');
  Post(2, Message::Sample, 0, 'y');
  Records.endBatch(/*IsLast=*/true);
  Out.flush();

  std::vector<std::string> Stacks;
  perf::Reader Reader([&](const perf::Record &R) {
    if (const auto *S = std::get_if<perf::Sample>(&R.Body))
      Stacks.push_back(S->Stack.str());
  });
  auto Bytes = MemoryBuffer::getFile(Path);
  ASSERT_TRUE(Bytes);
  EXPECT_EQ(toString(Reader.readFile((*Bytes)->getBuffer())), "");
  Reader.finish();
  EXPECT_THAT(Stacks, testing::ElementsAre(
                          std::string(TimerStackPart, 'a') +
                              std::string(TimerStackPart, 'b') + "cccccccc",
                          "yyyyyyyy"));
}

} // namespace
