# A Slack app for bdx, in Socket Mode. Paste it at https://api.slack.com/apps
# under "Create New App", "From a manifest". Each bdx needs an app of its own.
#
# To take signed requests instead, turn socket_mode_enabled off and fill in the
# two addresses below. docs/chat.md has the steps.
display_information:
  name: bdx
  description: Hands issues to coding agents, and tells you when they need you
features:
  bot_user:
    display_name: bdx
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /bdx
      description: Hand issues to coding agents
      usage_hint: status | tackle ISSUE | reply ID TEXT | retry ID | cancel ID | help
      should_escape: true
      # url: https://bdx.example.com/echo/slack/commands
oauth_config:
  # Only for the console's "Add to Slack" button:
  # redirect_urls: [https://bdx.example.com/console/integrations/slack/callback]
  scopes:
    bot:
      - commands
      - chat:write
      - chat:write.public
      - im:write
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
    # request_url: https://bdx.example.com/echo/slack/interactivity
