"""Each kernel is correct, and has a race once the part between « and » is left out or replaced by what follows a ¦."""

import re

from harness import CommandTest, problems

HEAD = """#include <cuda/atomic>
__device__ int count, other, flags[512], data[512];
__device__ void await(int* flag, int value = 1) { while (*(volatile int*)flag < value) {} }
__shared__ int s[128], ready, spare;
__global__ void k(int* out) {
int t = threadIdx.x, b = blockIdx.x, i = b * 128 + t;
s[t] = ready = spare = 0;
__syncthreads();
"""
CHOICE = re.compile("«([^¦»]*)¦?([^»]*)»")


class Races(CommandTest):
    def check(self, body, blocks=4):
        for choice, expected in ((r"\1", set()), (r"\2", {"race"})):
            source = HEAD + CHOICE.sub(choice, body) + "\n}"
            report = self.run_source(source, "--grid", str(blocks), "--block", "128", "--arg", "out=zeros[512]")
            self.assertEqual({found for found, _ in problems(report)} - {"compile-warning"}, expected, source)

    def test_a_shuffle_does_not_order_a_store(self):
        self.check("s[t] = t; int v = __shfl_xor_sync(~0u, t, 1); «__syncwarp();» out[i] = v + s[t ^ 1];")

    def test_a_vote_does_not_order_a_store(self):
        self.check("s[t] = t; if (__any_sync(~0u, t % 32 == 3)) { «__syncwarp();» out[i] = s[t ^ 1]; }")

    def test_a_shuffle_ends_the_reads_before_it(self):
        self.check("int v = out[i & ~31] + t; «v += __shfl_xor_sync(~0u, v, 1);» data[i] = v;"
                   "if (t % 32 == 1) out[i - 1] = v;")

    def test_part_of_a_warp_meets(self):
        self.check("s[t] = t; if (t < 16) { __syncwarp(0xffff); out[i] = s[«15¦31» - t]; }")

    def test_an_unrelated_atomic_hands_nothing_over(self):
        self.check("if (t) return; if (b == 0) { data[0] = 5; __threadfence(); atomicAdd(&count, 1); }"
                   "if (b == 3) { «await(&count);» out[1] = atomicAdd(&other, 1); out[0] = data[0]; }")

    def test_an_atomic_that_is_not_looked_at_hands_nothing_over(self):
        self.check("if (t) return; data[b] = 1; __threadfence(); atomicAdd(&count, 1);"
                   "if (b == 3) { «await(&count, 4);» __threadfence(); out[0] = data[0]; }")

    def test_the_flag_must_be_the_writers(self):
        self.check("if (t) return; if (b == 3) { await(flags + «0¦1»); out[0] = data[0]; return; }"
                   "data[b] = 1; __threadfence(); atomicExch(flags + b, 1);")

    def test_the_fence_must_come_before_the_signal(self):
        self.check("if (t) return; if (b == 3) { await(&count); out[0] = data[0]; }"
                   "if (b == 0) { data[0] = 1; «__threadfence();» atomicExch(&count, 1); __threadfence(); }")

    def test_the_signal_must_wait_for_the_other_warps(self):
        self.check("data[i] = i + 1; __threadfence(); «__syncthreads();»"
                   "if (t == 127 && atomicAdd(&count, 1) == 3) for (int j = 0; j < 512; ++j) *out += data[j];")

    def test_each_word_needs_one_lock(self):
        self.check("if (t) return; int* lock = flags + «0¦b % 2»; while (atomicCAS(lock, 0, 1)) {}"
                   "__threadfence(); *out += 1; __threadfence(); atomicExch(lock, 0);")

    def test_a_lock_needs_both_fences_also_for_volatile_data(self):
        for after_taking, before_release in [("«__threadfence();»", "__threadfence();"),
                                             ("«__threadfence();¦__threadfence_block();»", "__threadfence();"),
                                             ("__threadfence();", "«__threadfence();»")]:
            self.check(f"if (t) return; while (atomicCAS(flags, 0, 1)) {{}} {after_taking} *(volatile int*)out = b + 1;"
                       f"{before_release} atomicExch(flags, 0);")

    def test_a_warning_does_not_hide_a_race_on_the_same_line(self):
        body = "if (t) return; while (atomicCAS(flags + b / 2, 0, 1)) {} *out += 1; __threadfence(); atomicExch(flags + b / 2, 0); }"
        report = self.run_source(HEAD + body, "--grid=4", "--block=128", "--arg=out=zeros[1]")
        self.assertEqual(report["exit"], 1)
        self.assertIn("race", [found["id"] for found in report["findings"] if found["severity"] == "error"])

    def test_a_lock_for_each_of_many_words(self):
        self.check("int j = i * 7 % 100; while (atomicCAS(flags + j, 0, 1)) {}"
                   "__threadfence(); out[j] += 1; «__threadfence();» atomicExch(flags + j, 0);")

    def test_a_chain_passes_on_what_it_received(self):
        self.check("if (t) return; if (b == 0) { data[0] = 1; __threadfence(); } else if («true¦b != 5») "
                   "await(flags + b - 1); atomicExch(flags + b, 1); if (b == 199) out[0] = data[0];", blocks=200)

    def test_a_block_fence_stays_in_its_block(self):
        self.check("if (t) return; if (b == 3) { await(&count); out[0] = data[0]; }"
                   "if (b == 0) { data[0] = 1; «__threadfence¦__threadfence_block»(); atomicExch(&count, 1); }")

    def test_a_flag_in_shared_memory(self):
        self.check("if (t == 0) { s[0] = 1; __threadfence_block(); atomicExch(&ready, 1); }"
                   "if (t == 32) atomicExch(&spare, 1); if (t == 64) { await(&«ready¦spare»); out[b] = s[0]; }")

    def test_a_hand_over_in_the_block_goes_on_to_the_grid(self):
        self.check("if (i == 0) { data[0] = 1; __threadfence_block(); atomicExch(&ready, 1); }"
                   "if (i == 64) { await(&ready); «__threadfence();» atomicExch(&count, 1); }"
                   "if (i == 500) { await(&count); out[0] = data[0]; }")

    def test_a_block_atomic_stays_in_its_block(self):
        self.check("atomicAdd_block(out + «b¦b / 2», 1); atomicAdd(out + 9, 1);")

    def test_release_and_acquire(self):
        self.check("cuda::atomic_ref<int, cuda::thread_scope_device> flag(count);"
                   "if (i == 0) { data[0] = 1; flag.store(1, cuda::memory_order_«release¦relaxed»); }"
                   "if (i == 500) { while (!flag.load(cuda::memory_order_acquire)) {} out[0] = data[0]; }")

    def test_the_last_block_resets_the_counter(self):
        self.check("if (t) return; data[b] = 1; __threadfence(); int ticket = atomicAdd(&count, 1);"
                   "if (ticket >= «3¦1») count = 0;")

    def test_the_last_ticket_needs_no_fence_for_its_own_counter(self):
        self.check("int slot = atomicAdd(&count, 1); data[slot % 512] = 1; if («slot¦i» == 511) count = 0;")

    def test_the_receiver_clears_the_flag(self):
        self.check("if (i == 0) { __threadfence(); *(volatile int*)&count = 1; }"
                   "if (i == 500) { «await(&count);» count = 0; }")
