"""Online quizzes: each exercise is a pool, with a question for each variant."""
