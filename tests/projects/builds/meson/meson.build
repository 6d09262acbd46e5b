project('span', 'c', default_options: ['werror=true'])
span = static_library('span', 'src/span.c')
if get_option('tests')
  test('bounds', executable('assert_test', 'tests/assert_test.c', link_with: span, include_directories: 'src'))
  test('must_fail', find_program('sh'), args: ['-c', 'kill -ABRT $$'], should_fail: true)
  test('has_dirty_heap', find_program('printenv'), args: 'MALLOC_PERTURB_')
endif
