// Seeded random conversions. Try others with --seed.
#include "conversion.hpp"

using namespace pixfuse::test;

namespace {

Configs random_configs(int count, int largest_side)
{
    Configs configs;
    for (int i = 0; i < count; ++i)
        configs.push_back(random_config(largest_side));
    return configs;
}

} // namespace

TEST(properties, small_pictures_match_the_reference) { verify_all(random_configs(2500, 40), 12); }
TEST(properties, larger_pictures_match_the_reference) { verify_all(random_configs(150, 300), 12); }

TEST(properties, bytes_do_not_depend_on_where_planes_lie)
{
    for (Config config : affordable(random_configs(300, 90), 4)) {
        const Picture src(config.src);
        config.aligned = 1;
        const Picture wanted = convert(config, src);
        config.aligned = 0;
        const pixfuse::Plan plan(context(), config);
        for (const Placement placement : placements) {
            Picture moved(config.src, placement);
            moved.paint([&](int c, int x, int y) { return src.get(c, x, y); });
            Picture dst(config.dst, placement);
            plan.run(moved.device, dst.device);
            dst.download();
            check_same(dst, wanted, show(config));
        }
    }
}

TEST(properties, an_identity_changes_no_sample)
{
    int identities = 0;
    for (Config config : affordable(random_configs(600, 12), 30)) {
        const pixfuse_desc tags = config.dst;
        config.dst = config.src;
        config.dst.chroma_loc = rng().one_in(2) ? tags.chroma_loc : config.src.chroma_loc;
        set_place(config, 0, 0, 0, 0);
        if (pixfuse_config_is_identity(&config) == 0)
            continue;
        ++identities;
        const Picture src(config.src);
        check_same(convert(config, src), src, show(config));
    }
    CHECK(identities > 0);
}

TEST(properties, resolved_tags_give_the_same_picture)
{
    for (const Config &config : affordable(random_configs(300, 12))) {
        Config resolved = config;
        pixfuse::call(pixfuse_config_resolve, &resolved);
        const Picture src(config.src);
        check_same(convert(resolved, src), convert(config, src), show(config));
    }
}
