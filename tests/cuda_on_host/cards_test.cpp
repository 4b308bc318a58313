// Several cards, and faulty ones.

#include <thread>

#include "cuda_on_host/box.hpp"
#include "isoflop/verify.hpp"
#include "solver/backend.hpp"
#include "solver/pipeline.hpp"
#include "support.hpp"

namespace isoflop::test {
namespace {

using stand_in::CardModel;
using stand_in::Fault;
using namespace std::chrono_literals;

class CudaCards : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(box.take_misuses(), std::vector<std::string>{});
    for (int card = 0; card < box.size(); ++card)
      EXPECT_EQ(box[card].used, 0U) << "card " << card << " leaks";
    box.install({{}});
  }

  static SweepOptions on(const std::string& backend, std::size_t tile_size = 0) {
    SweepOptions options;
    options.backend = backend;
    options.tile_size = tile_size;
    options.force = true;
    return options;
  }

  /// Its small budgets are infeasible, where a wrong card looks right.
  static Study drawn_study(Settings settings = {}, std::size_t draws = 20) {
    settings.insert(
        {{"compute", "1e12:1e27:32"}, {"unique-tokens", "1T"}, {"inference-tokens", "1e10:1e14:8"}});
    Study study = make_study(settings);
    Random random(1);
    for (Law& law : study.laws) {
      law.draws.assign(draws, law.constants);
      for (Constants& draw : law.draws) draw.A *= random.uniform(0.9, 1.1);
    }
    study.quantiles = {0.1, 0.5};
    return study;
  }

  /// One card in `count` has a fault.
  void install(int count, int position, CardModel faulty) {
    std::vector<CardModel> cards(static_cast<std::size_t>(count));
    cards[static_cast<std::size_t>(position)] = faulty;
    box.install(cards);
  }

  static std::size_t cards_chosen(const Settings& settings, const SweepOptions& options,
                                  Team::Place local = {}) {
    const Layout layout(make_study(settings));
    const ChosenBackend chosen = choose_backend(layout, options, local);
    return chosen.backend->name() == "cuda" ? chosen.backend->devices().size() : 0;
  }

  stand_in::Box& box = stand_in::Box::get();
  const Settings long_job{{"compute", "1e20:1e28:1e5"}, {"inference-tokens", "1e9:1e14:1e5"}};
};

/// One rank of several, whose fellows agree to everything.
class LoneRank final : public Team {
 public:
  LoneRank(unsigned rank, unsigned size) { everywhere = on_this_machine = {rank, size}; }
  void take_least(std::span<std::uint64_t> /*values*/) override {}
  void send(std::span<const std::byte> /*header*/, std::span<const std::byte> /*body*/) override {}
  bool try_receive(std::span<std::byte> /*header*/, std::vector<std::byte>& /*body*/) override {
    return false;
  }
};

TEST_F(CudaCards, GiveTheSameBitsHoweverManyAndHoweverFast) {
  for (const char* refine : {"false", "true"}) {
    Study study = drawn_study({{"law", "besiroglu,muennighoff"},
                               {"params", "1e7:1e13:200"},
                               {"no-refine", refine},
                               {"landscape", "true"}});
    study.keep_draws = true;
    box.install({{}});
    const SweepResults one = sweep_in_memory(study, on("cuda"));
    for (const int count : {1, 3, 8}) {
      std::vector<CardModel> cards(static_cast<std::size_t>(count));
      for (std::size_t card = 0; card < cards.size(); ++card) cards[card].delay = 1ms * (card % 3);
      box.install(cards);
      const SweepResults many = sweep_in_memory(study, on("cuda", 100));
      EXPECT_TRUE(same_bits(one, many)) << count << " cards";
      for (int card = 0; card < count; ++card) {
        EXPECT_NE(many.summary.device.find("GPU " + std::to_string(card)), std::string::npos);
        EXPECT_GT(box[card].waits, 3) << "card " << card << " took no tile";
      }
    }
  }
}

TEST_F(CudaCards, AFasterOneTakesMoreTiles) {
  install(2, 0, {.delay = 100ms});
  sweep_in_memory(make_study({{"compute", "1e20:1e28:400"}}), on("cuda", 1));
  EXPECT_GT(box[1].waits, 2 * box[0].waits);
}

TEST_F(CudaCards, AutoStartsAsManyAsTheJobIsWorth) {
  box.install({{Fault::busy}, {}, {}, {}});
  SweepOptions options = on("auto");
  options.threads = 2;
  EXPECT_EQ(cards_chosen({{"compute", "1e20:1e28:1000"}}, options), 0U);
  EXPECT_FALSE(box[1].started);
  EXPECT_EQ(cards_chosen({{"compute", "1e20:1e28:1e4"}, {"inference-tokens", "1e9:1e14:1e4"}}, options), 1U);
  EXPECT_FALSE(box[2].started);
  EXPECT_EQ(cards_chosen(long_job, options), 3U);
}

TEST_F(CudaCards, OnlyThoseNamedAreStartedAndTheCallerKeepsItsOwn) {
  box.install({{}, {}, {}, {}});
  std::jthread([&] {
    SweepOptions options = on("cuda", 8);
    options.devices = {3, 2, 3};
    EXPECT_EQ(sweep_in_memory(drawn_study(), options).summary.device,
              "GPU 3: the CUDA source on the host, GPU 2: the CUDA source on the host");
    EXPECT_FALSE(box[0].started || box[1].started);

    ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
    sweep_in_memory(drawn_study(), options);
    find_gpus();
    int current = -1;
    ASSERT_EQ(cudaGetDevice(&current), cudaSuccess);
    EXPECT_EQ(current, 1);

    options.devices = {4};
    EXPECT_TRUE(fails_with("there is no GPU 4", [&] { sweep_in_memory(drawn_study(), options); }));
  }).join();
}

TEST_F(CudaCards, ThoseThatCannotBeUsedArePassedOver) {
  const SweepResults expected = sweep_in_memory(drawn_study(), on("cuda"));
  const std::vector<std::pair<CardModel, std::string>> cases{
      {{Fault::busy}, "exclusive mode"},    {{Fault::prohibited}, "prohibited"},
      {{Fault::full}, "memory is full"},    {{.memory = 32 << 20}, "32 MiB is free"},
      {{Fault::no_code}, "no code for it"}, {{Fault::old_driver}, "only PTX"},
      {{Fault::too_old}, "older than"}};
  for (const auto& [card, words] : cases) {
    SCOPED_TRACE(words);
    for (const int position : {0, 1, 2}) {
      install(3, position, card);
      const SweepResults results = sweep_in_memory(drawn_study(), on("cuda", 8));
      EXPECT_TRUE(same_bits(expected, results));
      ASSERT_EQ(results.summary.notes.size(), 1U);
      EXPECT_NE(results.summary.notes[0].find(words), std::string::npos) << results.summary.notes[0];
      EXPECT_EQ(results.summary.device.find("GPU " + std::to_string(position)), std::string::npos);
    }
    box.install({card, card});
    EXPECT_EQ(cards_chosen(long_job, on("auto")), 0U);
    EXPECT_TRUE(fails_with<std::runtime_error>(words, [&] { sweep_in_memory(drawn_study(), on("cuda")); }));
  }
}

TEST_F(CudaCards, OneThatFailsMidwayLeavesTheOldCubeAndNoOtherFile) {
  const TemporaryFolder folder;
  const auto cube = folder.path / "cube.h5";
  sweep(make_study({{"compute", "1e20:1e24:5"}}), cube, on("cuda"));
  for (const int position : {0, 1, 2}) {
    // The first wait is the trial launch, and the second the upload.
    for (const int waits : {1, 2, 4}) {
      install(3, position, {.waits_until_failure = waits});
      EXPECT_TRUE(fails_with<std::runtime_error>(
          "on GPU " + std::to_string(position) + ": the CUDA source on the host, CUDA failed while computing",
          [&] { sweep(drawn_study(), cube, on("cuda", 4)); }));
      EXPECT_EQ(verify(cube).checked, 5U);
      EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path), {}), 1);
    }
  }
}

TEST_F(CudaCards, AWrongOneIsCaughtInAnyPosition) {
  const Study study = drawn_study({{"compute", "1e17:1e27:32"}, {"landscape", "true"}});
  for (const Fault fault : {Fault::wrong_points, Fault::wrong_draws, Fault::wrong_cells}) {
    for (const int count : {1, 3, 8}) {
      for (int position = 0; position < count; ++position) {
        install(count, position, {fault});
        EXPECT_TRUE(fails_with<std::runtime_error>(
            "on GPU " + std::to_string(position) + ": the CUDA source on the host, the results disagree",
            [&] { sweep_in_memory(study, on("cuda", fault == Fault::wrong_cells ? 512 : 8)); }))
            << position << " of " << count;
      }
    }
  }
}

TEST_F(CudaCards, EveryRankChecksItsOwnDraws) {
  for (const unsigned ranks : {4, 8, 16}) {
    for (unsigned rank = 0; rank < ranks; ++rank) {
      install(static_cast<int>(ranks), static_cast<int>(rank), {Fault::wrong_draws});
      LoneRank team(rank, ranks);
      const Layout layout(drawn_study());
      EXPECT_TRUE(fails_with<std::runtime_error>(
          "disagree", [&] { Pipeline(layout, on("cuda", 2), &team).run([](const TileData&) {}); }))
          << rank << " of " << ranks;
    }
  }
}

TEST_F(CudaCards, ARankStartsOnlyItsShare) {
  box.install(std::vector<CardModel>(5));
  EXPECT_EQ(cards_chosen(long_job, on("cuda"), {1, 2}), 2U);
  for (int card = 0; card < 5; ++card) EXPECT_EQ(box[card].started, card % 2 == 1) << card;
}

TEST_F(CudaCards, TheCoresAreSharedOutAmongTheCards) {
  const auto workers = [&](std::size_t cards, unsigned threads, const std::string& law) {
    box.install(std::vector<CardModel>(cards));
    SweepOptions options = on("cuda");
    options.threads = threads;
    const Layout layout(make_study({{"compute", "1e20:1e28:1e4"}, {"law", law}}));
    return choose_backend(layout, options).backend->appetite().workers;
  };
  EXPECT_EQ(workers(1, 1, "besiroglu"), 4U);
  EXPECT_EQ(workers(2, 24, "besiroglu"), 24U);
  EXPECT_EQ(workers(1, 64, "besiroglu"), 16U);
  EXPECT_EQ(workers(1, 64, "ludziejewski"), 8U);
}

TEST_F(CudaCards, WorkersFitInTheFreeMemory) {
  const TemporaryFolder folder;
  const Study study = drawn_study({{"compute", "1e20:1e27:16"}}, 1000);
  SweepOptions options = on("cuda", 128);
  options.compress = true;
  options.threads = 64;
  const Layout large(drawn_study(long_job, 4000));
  const auto workers_in = [&](std::size_t memory) {
    box.install({{.memory = memory}});
    return choose_backend(large, options).backend->appetite().workers;
  };
  EXPECT_EQ(workers_in(1 << 30), 64U);
  EXPECT_LT(workers_in(200 << 20), 16U);
  EXPECT_EQ(workers_in(75 << 20), 1U);

  box.install({{.memory = 70 << 20}});
  options.tile_size = 2;
  sweep(study, folder.path / "cube.h5", options);
  EXPECT_TRUE(verify(folder.path / "cube.h5").passed());
  EXPECT_LT(box[0].streams, 8);
}

}  // namespace
}  // namespace isoflop::test
