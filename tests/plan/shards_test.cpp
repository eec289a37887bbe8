#include "plan/shards.hpp"

#include "support/planning.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

Strings hashes(const Plan& plan) {
  Strings all;
  for (std::size_t i = 0; i < plan.size(); ++i) all.push_back(plan.point(i).hash());
  return all;
}

// The least cost of the largest shard, by trying every cut.
std::int64_t best_largest(const Plan& plan, std::size_t count) {
  const std::size_t points = plan.size();
  std::map<std::pair<std::size_t, std::size_t>, std::int64_t> costs;
  for (std::size_t end = 1; end <= points; ++end) {
    for (std::size_t begin = 0; begin < end; ++begin)
      costs[{begin, end}] = cost_of(plan, {.first = begin, .points = end - begin});
  }
  std::vector<std::int64_t> best(points + 1, INT64_MAX);
  best[0] = 0;
  for (std::size_t turn = 0; turn < count; ++turn) {
    for (std::size_t end = points; end > 0; --end) {
      for (std::size_t begin = 0; begin < end; ++begin)
        best[end] = std::min(best[end], std::max(best[begin], costs[{begin, end}]));
    }
  }
  return best[points];
}

}  // namespace

TEST_CASE("shards: they cover each point once, and the largest is near the least possible") {
  std::mt19937_64 random(8);
  for (int turn = 0; turn < 60; ++turn) {
    const std::string yaml = fmt::format(
        "plugin: toy\naxes: {{variant: [flat, cpu], size: {{from: 2^{}, to: 2^{}, times: 8}}, alpha: [0.5, "
        "1.5],"
        " memory: [{}]}}",
        10 + random() % 5, 15 + random() % 18, random() % 2 == 0 ? "global" : "pinned, zero-copy");
    const Plan plan = plan_toy(yaml).plan;
    const std::size_t count = 1 + random() % (turn % 3 == 0 ? 100 : 9);
    CAPTURE(yaml);
    CAPTURE(count);
    const Shards shards(plan, count);
    Strings covered;
    std::int64_t largest = 0;
    for (std::size_t index = 0; index < count; ++index) {
      CHECK((shards[index].points != 0) == (index < plan.size()));
      std::ranges::copy(hashes(shard_of(plan, shards[index])), std::back_inserter(covered));
      largest = std::max(largest, cost_of(plan, shards[index]));
    }
    CHECK(covered == hashes(plan));
    // A cut may miss its aim by half a point. With a shard for each point, the largest is the dearest point.
    CHECK(largest <= best_largest(plan, count) * 105 / 100 + best_largest(plan, plan.size()) / 2);
  }
}

TEST_CASE("shards: problems stay whole where the balance allows, and are split where it does not") {
  const Plan many =
      plan_toy("plugin: toy\naxes: {variant: flat, size: {from: 1, to: 401}, block: [32, 64, 128]}").plan;
  const Shards of_many(many, 7);
  for (std::size_t index = 0; index < 7; ++index) CHECK(of_many[index].first % 3 == 0);

  const Plan one = plan_toy("plugin: toy\naxes: {variant: flat, block: {from: 1, to: 800}}").plan;
  const Shards of_one(one, 4);
  for (std::size_t index = 0; index < 4; ++index)
    CHECK(std::abs(static_cast<int>(of_one[index].points) - 200) <= 2);
}

TEST_CASE("shards: large sizes get shards of their own") {
  const Plan plan =
      plan_toy("plugin: toy\naxes: {variant: flat, size: {from: 2^10, to: 2^32, times: 2}}").plan;
  CHECK(Shards(plan, 3)[0].points >= 19);
  CHECK(Shards(plan, 3)[2].points <= 2);
}

TEST_CASE("shards: I/N counts from 0") {
  CHECK(parse_shard(" 07 / 8").index == 7);
  CHECK_THROWS_WITH(parse_shard("8/8"), "there is no shard 8/8: they count from 0, so the last is 7/8");
  for (const char* typed : {"", "3", "/8", "1/0", "-1/8", "1/2/3", "a/b"})
    CHECK_THROWS_AS(parse_shard(typed), InputError);
}

}  // namespace warpsweep::test
