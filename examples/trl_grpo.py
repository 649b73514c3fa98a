"""Your own TRL trainer, on live boxes: python examples/trl_grpo.py MODEL"""

import sys

from trl import GRPOConfig, GRPOTrainer

from arena import Reset
from arena.agents.hf.loading import load_model, load_tokenizer
from arena.training.groups import Groups
from arena.training.schedule import Schedule
from arena.training.trainers import new_adapter

model, tokenizer = load_model(sys.argv[1]), load_tokenizer(sys.argv[1], tools=True)
schedule = Schedule([Reset(task_id=task, split="train", mode="blind") for task in ("T01", "soc-phishing")], groups=2)
settings = GRPOConfig(
    "models/own",
    num_train_epochs=1,
    num_generations=2,
    per_device_train_batch_size=2,
    max_completion_length=64,  # Enough to see it run. A whole episode takes thousands.
    bf16=False,
    report_to="none",
)
with Groups(schedule, settings.max_completion_length, hear=print) as groups:
    trainer = GRPOTrainer(
        model,
        groups.reward,
        settings,
        train_dataset=groups.dataset,
        processing_class=tokenizer,
        peft_config=new_adapter(model),
        environment_factory=groups.environment_factory,
    )
    trainer.train()
